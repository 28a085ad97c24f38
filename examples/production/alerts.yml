groups:
  - name: millrace
    rules:
      - alert: MillraceNotCommitting
        expr: sum by (flow) (increase(millrace_checkpoint_duration_seconds_count[5m])) == 0
        for: 5m
        annotations:
          summary: "{{ $labels.flow }} has not finished a checkpoint. A sink or a service that it calls is down."
      - alert: MillraceFallingBehind
        expr: sum by (flow) (millrace_kafka_lag) > 100000 and sum by (flow) (delta(millrace_kafka_lag[15m])) > 0
        for: 15m
        annotations:
          summary: "{{ $labels.flow }} is {{ $value }} records behind, and losing ground."
      - alert: MillraceErrorRows
        expr: sum by (flow, stage) (increase(millrace_rows_out_total{port="error"}[10m])) > 0
        annotations:
          summary: "{{ $labels.stage }} of {{ $labels.flow }} has set rows aside. See where its errors go."
      - alert: MillraceRecordsExpired
        # The series appears with the first gap, which increase() alone would miss.
        expr: >-
          increase(millrace_kafka_offset_gaps_total[1h]) > 0
          or (millrace_kafka_offset_gaps_total unless millrace_kafka_offset_gaps_total offset 1h)
        annotations:
          summary: "Kafka deleted records before {{ $labels.flow }} read them."
