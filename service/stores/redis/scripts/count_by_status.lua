#!lua flags=no-writes

return { now, redis.call("ZCARD", KEYS[1]) }
