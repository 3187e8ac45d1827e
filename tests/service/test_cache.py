from types import SimpleNamespace

from cardtable.service.live.cache import MatchCache


def cached(name, ttl=10**9):
    return SimpleNamespace(id=name, seating=SimpleNamespace(ttl=ttl), expires_at=ttl)


def test_large_matches_count_for_more_in_the_cache():
    cache = MatchCache(capacity=10)
    for name, weight in (("a", 1), ("b", 4), ("a", 1), ("c", 6)):
        cache.put(cached(name), weight)
    assert [bool(cache.get(name)) for name in "abc"] == [True, False, True]


def test_expired_and_idle_matches_leave_the_cache(monkeypatch):
    cache, renewed = MatchCache(capacity=10), cached("b", 1000)
    for live in (cached("a", 1000), renewed, cached("c")):
        cache.put(live, 1)
    renewed.expires_at = 2000
    for now, left in ((999, "abc"), (1000, "bc"), (2000, "c")):
        cache.forget_stale(now)
        assert "".join(filter(cache.get, "abc")) == left
    monkeypatch.setattr("cardtable.service.live.cache._IDLE_SECONDS", -1)
    cache.forget_stale(2000)
    assert not cache.get("c")
