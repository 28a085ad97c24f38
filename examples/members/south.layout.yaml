input:
  format: fixed
  header: false
fields:
  - { name: id, type: int, length: 4 }
  - { name: name, type: text, length: 16, trim: both }
  - { name: country, type: text, length: 12, trim: both }
  - { name: born, type: date, length: 8, mask: yyyyMMdd }
  - { name: fee, type: decimal, length: 8 }
