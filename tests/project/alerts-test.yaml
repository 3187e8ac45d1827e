rule_files: [../../deploy/monitoring/alerts.yaml]
tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - {series: cardtable_store_up, values: 1x30}
      - {series: cardtable_database_up, values: 1x30}
      - {series: cardtable_outage_seconds, values: 500x30}
      - {series: cardtable_store_share_used, values: 0.5x30}
      - {series: cardtable_webhooks_stopped, values: 0x30}
      - {series: cardtable_task_failures_total, values: 1x30}
      - {series: 'cardtable_calls_total{reason="OK"}', values: 0+1000x30}
      - {series: 'cardtable_calls_total{reason="OVERLOADED"}', values: 0+1x30}
      - {series: 'cardtable_calls_total{reason="INTERNAL"}', values: 1x30}
      - {series: 'cardtable_webhooks_total{outcome="delivered"}', values: 0+100x30}
      - {series: 'cardtable_webhooks_total{outcome="failed"}', values: 0+1x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}
  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: cardtable_store_up, values: 0x30}
      - {series: cardtable_database_up, values: 0x30}
      - {series: cardtable_outage_seconds, values: 0+10x30}
      - {series: cardtable_store_share_used, values: 0.75x30}
      - {series: cardtable_webhooks_stopped, values: 1x30}
      - {series: cardtable_task_failures_total, values: 0x15 1x15}
      - {series: 'cardtable_calls_total{reason="STORE_FULL"}', values: 0+10x30}
      - {series: 'cardtable_calls_total{reason="OVERLOADED"}', values: 0+10x30}
      - {series: 'cardtable_calls_total{reason="INTERNAL"}', values: _x15 1x15}
      - {series: 'cardtable_shrunken_searches_total{effort="least"}', values: 0+10x30}
      - {series: 'cardtable_moves_total{by="bot"}', values: 0+100x30}
      - {series: 'cardtable_call_seconds_bucket{rpc="MakeMove",le="0.25"}', values: 0+90x30}
      - {series: 'cardtable_call_seconds_bucket{rpc="MakeMove",le="1"}', values: 0+100x30}
      - {series: 'cardtable_call_seconds_bucket{rpc="MakeMove",le="+Inf"}', values: 0+100x30}
      - {series: 'cardtable_webhooks_total{outcome="failed"}', values: 0+100x30}
      - {series: 'cardtable_webhooks_total{outcome="dropped"}', values: 0+1x30}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname!="CardtableAbsent"})
        eval_time: 20m
        exp_samples: [{labels: "{}", value: 13}]
