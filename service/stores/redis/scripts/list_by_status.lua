#!lua flags=no-writes
-- Returns the time, and then ids and their times by turns:
-- all from the time `since`, and then up to `limit` later ones.

local key, since, limit = KEYS[1], unpack(ARGV)
local found = redis.call("ZRANGE", key, since, since, "BYSCORE", "WITHSCORES")
for _, item in ipairs(redis.call("ZRANGE", key, "(" .. since, "+inf", "BYSCORE", "LIMIT", 0, limit, "WITHSCORES")) do
  table.insert(found, item)
end
return { now, { now, found } }
