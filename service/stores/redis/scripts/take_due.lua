#!lua
-- Leases overdue matches, backs off from those that keep failing, and unlists those that have gone.
-- A full Redis refuses this as it does a commit, so no match is backed off for what is not its fault.

local limit, lease, longest_lease = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local taken = {}
for _, id in ipairs(redis.call("ZRANGE", due_key, "-inf", now, "BYSCORE", "LIMIT", 0, limit + 100)) do
  -- One key of the wrong type must not stop the rest of the partition.
  local tries = is_hash(match_key(id)) and tonumber(redis.call("HGET", match_key(id), "tries"))
  if not tries then
    unlist(id)
  elseif tries < 0 then
    redis.call("ZADD", due_key, math.max(redis.call("PEXPIRETIME", match_key(id)) + 1, now + lease), id)
  elseif #taken < limit then
    redis.call("HSET", match_key(id), "tries", tries + 1)
    redis.call("ZADD", due_key, now + math.min(lease * 2 ^ math.max(tries - 1, 0), longest_lease), id)
    table.insert(taken, id)
  end
end
return { now, taken }
