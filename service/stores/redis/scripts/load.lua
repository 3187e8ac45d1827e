#!lua flags=allow-oom
-- This is not flagged no-writes, so a primary that has become a replica refuses it and no stale match is served.

local id, known, version, most_entries, durable = unpack(ARGV)
local found = redis.call("HMGET", match_key(id), "commit", "snapshot")
if not found[1] and not found[2] then
  return { now, false }
end
if durable == "1" then
  -- WAIT covers only its own connection's writes, and with them all that came before.
  redis.call("SET", written_key, now)
end
local entries = {}
if version ~= "0" and found[1] ~= known then
  -- A damaged log does not stop the match being read.
  local read = redis.pcall("LRANGE", log_key(id), version, version + most_entries - 1)
  entries = read.err and {} or read
end
return { now, { found[1] or "", found[2] or "", redis.call("PEXPIRETIME", match_key(id)), entries } }
