#!lua flags=allow-oom
-- Returns 0 if the match has gone on from the commit that is named.

local id, only_at = unpack(ARGV)
if only_at ~= "" and (redis.call("HGET", match_key(id), "commit") or only_at) ~= only_at then
  return { now, 0 }
end
local invite = is_hash(match_key(id)) and redis.call("HGET", match_key(id), "invite")
-- An error does not undo earlier writes, and any key may be on another node while its slot is being moved.
local keys = { match_key(id), log_key(id), invite and invite_key(invite) or nil }
for _, key in ipairs({ written_key, outbox_key, due_key, unpack(keys) }) do
  redis.call("EXISTS", key)
end
for _, status in ipairs(statuses) do
  redis.call("EXISTS", partition .. status)
end

redis.call("DEL", unpack(keys))
unlist(id)
redis.call("ZADD", outbox_key, "XX", now, "notice:" .. id)
redis.call("SET", written_key, now)
redis.pcall("SPUBLISH", match_key(id), "")
return { now, 1 }
