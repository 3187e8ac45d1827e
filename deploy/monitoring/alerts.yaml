groups:
  - name: cardtable
    rules:
      - alert: CardtableAbsent
        expr: absent(cardtable_store_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No instance is reporting.
      - alert: CardtableStoreDown
        expr: cardtable_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: This instance cannot use Redis. Its log has the cause.
      - alert: CardtableDatabaseDown
        expr: cardtable_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: This instance cannot use the database, so players' calls fail and results wait. Its log has the cause.
      - alert: CardtableStoreFull
        expr: sum(rate(cardtable_calls_total{reason="STORE_FULL"}[2m])) > 0
        labels: {severity: critical}
        annotations:
          summary: The store is full or nearly so, and calls are being refused. Give it room, or shorten --ttl.
      - alert: CardtableStoreFilling
        expr: max(cardtable_store_share_used) > 0.7
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store is over 70% full. At 80%, callers with no API key can start no match.
      - alert: CardtableTaskFailing
        expr: increase(cardtable_task_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A background task has failed, and was restarted. The log has its stack.
      - alert: CardtableFaults
        # A counter appears at its first count, which increase() does not see.
        expr: |
          increase(cardtable_calls_total{reason=~"INTERNAL|MATCH_CORRUPT|NEWER_FORMAT"}[10m]) > 0
          or (cardtable_calls_total{reason=~"INTERNAL|MATCH_CORRUPT|NEWER_FORMAT"} unless cardtable_calls_total offset 10m)
        labels: {severity: warning}
        annotations:
          summary: Calls have failed through no fault of the caller's. The log names the match.
      - alert: CardtableOverloaded
        expr: sum(rate(cardtable_calls_total{reason="OVERLOADED"}[5m])) > 0.01 * sum(rate(cardtable_calls_total[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of calls are refused for load. Add instances, or limit the caller.
      - alert: CardtableBotsWeakened
        expr: sum(rate(cardtable_shrunken_searches_total[5m])) > 0.05 * sum(rate(cardtable_moves_total{by="bot"}[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of bots' moves get less thought than their level should. Add instances.
      - alert: CardtableSlowMoves
        expr: histogram_quantile(0.99, sum by (le) (rate(cardtable_call_seconds_bucket{rpc="MakeMove"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of moves take more than a quarter of a second.
      - alert: CardtableClocksStopped
        expr: max(delta(cardtable_outage_seconds[10m])) > 30
        labels: {severity: warning}
        annotations:
          summary: Moves could not be taken for over 30 s of the last 10 minutes.
      - alert: CardtableWebhooksFailing
        expr: |
          sum(rate(cardtable_webhooks_total{outcome="failed"}[15m])) > 0.5 * sum(rate(cardtable_webhooks_total[15m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most webhooks are not being taken. The log has the cause.
      - alert: CardtableWebhooksStopped
        expr: cardtable_webhooks_stopped == 1
        labels: {severity: critical}
        annotations:
          summary: The receiver answered 410 Gone, so webhooks wait unsent. Mend it or --webhook-url, and restart.
      - alert: CardtableWebhooksLost
        expr: sum(rate(cardtable_webhooks_total{outcome=~"dropped|expired"}[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Webhooks are being given up. Mend the receiver, or raise --webhook-backlog.
