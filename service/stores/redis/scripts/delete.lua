#!lua flags=allow-oom

local id = ARGV[1]
local invite = is_hash(match_key(id)) and redis.call("HGET", match_key(id), "invite")
if invite then
  redis.call("DEL", invite_key(invite))
end
redis.call("DEL", match_key(id), log_key(id))
unlist(id)
redis.call("SET", partition .. "fence", now)
redis.call("SPUBLISH", match_key(id), "")
return { now, 1 }
