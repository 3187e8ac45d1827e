"""Prometheus metrics. docs/operations.md says what to watch for."""

from functools import cache

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)

_CALLS = Counter("cardtable_calls", "Calls that have ended", ["rpc", "reason"])
CALL_SECONDS = Histogram("cardtable_call_seconds", "Time to answer calls that do not wait", ["rpc"], buckets=_SECONDS)
WAITING = Gauge("cardtable_waiting_calls", "Watches, move streams and waiting calls", multiprocess_mode="livesum")
MATCHES = Counter("cardtable_matches", "Matches created and finished", ["game", "stage"])
STORED_MATCHES = Gauge("cardtable_kept_matches", "Matches in the whole store", ["status"], multiprocess_mode="livemax")
EXPIRED = Counter("cardtable_expired_matches", "Matches that this instance found to have expired")
TIME_LOST = Gauge(
    "cardtable_outage_seconds", "All the time for which turn timers have been stopped", multiprocess_mode="livemax"
)
MOVES = Counter("cardtable_moves", "Moves committed", ["by"])
CONFLICTS = Counter("cardtable_commit_conflicts", "Commits that found the match changed")
DUE = Counter("cardtable_due_matches", "Turn timers and orphaned bot turns taken from the store")
SEARCH_WAIT_SECONDS = Histogram("cardtable_search_wait_seconds", "Time queued for a thread", ["lane"], buckets=_SECONDS)
SEARCHES_CUT = Counter("cardtable_cut_searches", "Searches stopped early to let another tenant's begin", ["lane"])
SEARCHES_SHRUNK = Counter("cardtable_shrunken_searches", "Bots' moves made with less thought, under load", ["effort"])
JOBS = Counter("cardtable_jobs", "Jobs taken from the outbox", ["kind", "outcome"])
QUEUED = Gauge("cardtable_queued_players", "Open FindMatch calls", multiprocess_mode="livesum")
QUEUE_SECONDS = Histogram("cardtable_queue_seconds", "Time that it took to find a match", buckets=(1, 5, 15, 60, 300))
WEBHOOKS = Counter("cardtable_webhooks", "Tries at a delivery, and webhooks given up", ["outcome"])
WEBHOOK_BACKLOG = Gauge("cardtable_webhook_backlog", "Webhooks not yet delivered", multiprocess_mode="livemax")
WEBHOOKS_STOPPED = Gauge(
    "cardtable_webhooks_stopped", "1 once the receiver has answered 410", multiprocess_mode="livemax"
)
TASK_FAILURES = Counter("cardtable_task_failures", "Background tasks that failed, and were restarted", ["task"])
STORE_SHARE = Gauge("cardtable_store_share_used", "How full the store is, from 0 to 1", multiprocess_mode="livemax")
DATABASE_UP = Gauge("cardtable_database_up", "0 while the database cannot be used", multiprocess_mode="livemin")
STORE_UP = Gauge("cardtable_store_up", "1 if the last look at the store succeeded", multiprocess_mode="livemin")


@cache
def calls(rpc: str, reason: str) -> Counter:
    return _CALLS.labels(rpc, reason)
