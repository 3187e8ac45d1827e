#!lua flags=allow-oom
-- Returns 0 if the match has gone on from the commit that is named. After those two come writes to make with it.

local id, only_at = unpack(ARGV)
if only_at ~= "" and (redis.call("HGET", match_key(id), "commit") or only_at) ~= only_at then
  return { now, 0 }
end
local invite = is_hash(match_key(id)) and redis.call("HGET", match_key(id), "invite")
-- An error does not undo earlier writes, and any key may be on another node while its slot is being moved.
local keys = { match_key(id), log_key(id), invite and invite_key(invite) or nil }
for _, key in ipairs({ written_key, due_key, unpack(keys) }) do
  redis.call("EXISTS", key)
end
for _, status in ipairs(statuses) do
  redis.call("EXISTS", partition .. status)
end
steps_allowed(3)

redis.call("DEL", unpack(keys))
unlist(id)
take_steps(3)
redis.call("SET", written_key, now)
redis.pcall("SPUBLISH", match_key(id), "")
return { now, 1 }
