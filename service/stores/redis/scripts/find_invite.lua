#!lua flags=allow-oom

return { now, redis.call("GET", invite_key(ARGV[1])) }
