# Checks a list of members against one rule set, however its file is laid out:
#
#   millrace run job.yaml -p input=north.csv -p layout=north.layout.yaml
#   millrace run job.yaml -p input=south.txt -p layout=south.layout.yaml
#   millrace run job.yaml -p input=west.dat -p layout=west.layout.csv
name: members
params:
  input: { type: text }
  layout: { type: text }
  leastFee: 25
flow:
  - id: members
    from: ${input}
    layout: ${layout}
  - select: [id, name, country, born, fee]
  - id: checked
    rules: rules.yaml
  - id: passed
    to: ../out/${input}/passed.jsonl
  - id: failed
    input: checked.reject
    to: ../out/${input}/failed.jsonl
  - id: details
    input: checked.details
    to: ../out/${input}/details.jsonl
