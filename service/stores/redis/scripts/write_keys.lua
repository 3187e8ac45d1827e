#!lua
-- Returns 0 if a guard fails.

if not steps_allowed(1) then
  return { now, 0 }
end
redis.call("SET", written_key, now)
take_steps(1)
return { now, 1 }
