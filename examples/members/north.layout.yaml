input:
  delimiter: ";"
fields:
  - { name: id, position: 1, type: Integer }
  - { name: name, position: 2, type: String }
  - { name: born, position: 3, type: Date, mask: dd/MM/yyyy }
  - { name: country, position: 4, type: String }
  - { name: fee, position: 5, type: BigNumber, decimal: ",", group: "." }
