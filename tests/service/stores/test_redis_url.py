import pytest

from cardtable.service.stores.redis.url import parse_url


def test_each_form_is_read():
    plain = parse_url("redis://cache")
    assert (plain.mode, plain.addresses, plain.tls, plain.login["db"]) == ("", (("cache", 6379),), None, 0)
    sentinel = parse_url("rediss+sentinel://me:p%2Fw@a,[::1]:7/main/2?sentinel_password=s+t&ssl_ca_certs=/ca.pem")
    assert (sentinel.addresses, sentinel.primary_name) == ((("a", 26379), ("::1", 7)), "main")
    assert sentinel.login == {"username": "me", "password": "p/w", "db": 2}
    assert (sentinel.sentinel_login["password"], sentinel.tls["ssl_check_hostname"]) == ("s+t", True)
    assert "p/w" not in repr(sentinel)
    assert parse_url("redis+cluster://a:1,b:2/").addresses == (("a", 1), ("b", 2))


@pytest.mark.parametrize(
    "url",
    [
        "localhost:6379",
        "http://:hunter2@a",
        "redis://:hunter2@",
        "redis://:hunter2/x@a",
        "redis://:hunter2@a,b",
        "redis://:hunter2@a:port",
        "redis://:hunter2@a?ssl_ca_certs=x",
        "redis+sentinel://:hunter2@a",
        "redis+cluster://:hunter2@a/1",
    ],
)
def test_a_bad_url_is_explained_and_not_quoted(url):
    with pytest.raises(ValueError, match="must look like") as caught:
        parse_url(url)
    assert "hunter2" not in str(caught.value)
