version: 1
groups:
  - id: basics
    all:
      - id: named
        check: name <> ''
        message: member {id} has no name
      - id: born
        check: born BETWEEN '1900-01-01' AND CURRENT_DATE
        message: the date of birth is missing, or not possible
    onFail:
      status: "'incomplete'"

  - id: membership
    dependsOn:
      basics: passed
    all:
      - id: benelux
        check: LOWER(country) IN ('belgium', 'netherlands', 'luxembourg')
        message: country is {country}
      - any:
          - id: paid
            check: fee >= :leastFee
            message: the fee of {fee} is below {:leastFee}
          - id: honorary
            check: YEAR(born) < 1950
            message: born in {YEAR(born)}, so not honorary
    onPass:
      status: "'member'"
    onFail:
      status: "'review'"
