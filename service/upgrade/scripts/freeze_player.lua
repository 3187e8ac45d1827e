#!lua flags=allow-oom
-- Puts an account of version 0.2 into a hash under the same key, where that version can neither read nor change it.
-- Returns the account, unless it has been removed.

local key = partition .. "player:" .. ARGV[1]
if redis.call("TYPE", key).ok == "string" then
  local account = redis.call("GET", key)
  redis.call("DEL", key)
  redis.call("HSET", key, "account", account)
end
return { now, redis.call("HGET", key, "account") }
