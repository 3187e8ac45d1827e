#!lua flags=allow-oom

local id, ttl = unpack(ARGV)
if redis.call("EXISTS", match_key(id)) == 0 then
  return { now, 0 }
end
expire_at(id, redis.call("HGET", match_key(id), "invite"), now + ttl)
return { now, now + ttl }
