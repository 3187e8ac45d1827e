#!lua flags=allow-oom
-- Removes a frozen account and its history. An empty hash stays for a while,
-- so that an instance of version 0.2 fails, and does not tell the player that they have been deleted.

local player, ms = unpack(ARGV)
local key, history = partition .. "player:" .. player, partition .. "history:" .. player
for _, id in ipairs(redis.call("ZRANGE", history, 0, -1)) do
  redis.call("DEL", partition .. "summary:" .. player .. ":" .. id, partition .. "record:" .. player .. ":" .. id)
end
redis.call("DEL", history)
if is_hash(key) then
  redis.call("HSET", key, "moved", now)
  redis.call("HDEL", key, "account")
  redis.call("PEXPIREAT", key, now + ms)
end
return { now, 1 }
