#!lua
-- Counts any outage that has just ended, leases overdue matches, backs off from those that keep failing,
-- and unlists those that have gone. Returns the time, all the time lost to outages, how many had gone,
-- those leased, and whether a job is due.
-- With `takes_moves` at 0 the outage goes on: nothing is counted or leased, but what has gone is still cleared away.

local takes_moves, limit, lease, longest_lease, longest_gap, time_to_resend = unpack(ARGV)
limit, longest_gap = tonumber(limit), tonumber(longest_gap)
redis.call("EXISTS", partition .. "none") -- fails while the slot is being moved, as a commit may
local clock = redis.call("HMGET", sweep_key, "looked_at", "lost")
local gap, lost = now - (tonumber(clock[1]) or now), tonumber(clock[2]) or 0

if takes_moves == "0" then
  limit = 0
  redis.call("SET", written_key, now)
elseif redis.call("EXISTS", due_key) == 0 then
  if clock[1] then
    redis.call("HDEL", sweep_key, "looked_at")
  end
elseif not clock[1] or math.abs(gap) > longest_gap / 4 then -- so that more instances do not mean more writes
  if gap > longest_gap then
    lost = lost + gap + math.min(gap, tonumber(time_to_resend))
  end
  redis.call("HSET", sweep_key, "looked_at", now, "lost", lost)
end

local taken, gone = {}, 0
for _, id in ipairs(redis.call("ZRANGE", due_key, "-inf", now, "BYSCORE", "LIMIT", 0, limit + 100)) do
  -- One key of the wrong type must not stop the rest of the partition.
  local tries = is_hash(match_key(id)) and tonumber(redis.call("HGET", match_key(id), "tries"))
  if not tries then
    unlist(id)
    gone = gone + 1
  elseif tries < 0 then
    redis.call("ZADD", due_key, math.max(redis.call("PEXPIRETIME", match_key(id)) + 1, now + lease), id)
  elseif #taken < limit then
    redis.call("HSET", match_key(id), "tries", tries + 1)
    redis.call("ZADD", due_key, now + math.min(lease * 2 ^ math.max(tries - 1, 0), tonumber(longest_lease)), id)
    table.insert(taken, id)
  end
end
local jobs = redis.call("ZRANGE", outbox_key, "-inf", now, "BYSCORE", "LIMIT", 0, 1)
return { now, { now, lost, gone, taken, #jobs } }
