#!lua flags=allow-oom
-- Takes over the keys "clock" and "jobs" from version 0.2, and leaves keys of another type in their place.
-- An instance of that version then fails before it writes, whenever it sweeps, begins a match or has news for a player.
-- It sets "fence" with each other write, so that key shows that there may be players to bring over.
-- Returns the partition's key, and since when that has been so, if it is.

local clock_key, jobs_key, fence_key = partition .. "clock", partition .. "jobs", partition .. "fence"
local unmoved_key, note = partition .. "unmoved", "upgraded: this key keeps out cardtable 0.2"

if redis.call("TYPE", jobs_key).ok ~= "string" then
  redis.call("EXISTS", clock_key) -- an error does not undo earlier writes
  redis.call("EXISTS", sweep_key)
  redis.call("EXISTS", outbox_key)
  local jobs = redis.call("ZRANGE", jobs_key, 0, -1, "WITHSCORES")
  for at = 1, #jobs, 2 do
    if not string.find(jobs[at], "^remove:") then -- the database finds idle guests by itself
      redis.call("ZADD", outbox_key, jobs[at + 1], jobs[at])
    end
  end
  if is_hash(clock_key) then
    redis.call("COPY", clock_key, sweep_key)
  end
  redis.call("SET", clock_key, note)
  redis.call("SET", jobs_key, note)
end
if redis.call("EXISTS", fence_key) == 1 then
  redis.call("SET", unmoved_key, now)
  redis.call("DEL", fence_key)
end
return { now, { due_key, redis.call("GET", unmoved_key) } }
