#!lua flags=allow-oom
-- Puts off the members of a sorted set that are due. Returns their new time, and them.

local key, limit, ends = partition .. ARGV[1], ARGV[2], now + ARGV[3]
local members = redis.call("ZRANGE", key, "-inf", now, "BYSCORE", "LIMIT", 0, limit)
for _, member in ipairs(members) do
  redis.call("ZADD", key, ends, member)
end
return { now, { ends, members } }
