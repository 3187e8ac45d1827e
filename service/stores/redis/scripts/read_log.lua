#!lua flags=no-writes

local id, first, last = unpack(ARGV)
return { now, redis.call("LRANGE", log_key(id), first - 1, last - 1) }
