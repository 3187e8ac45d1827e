-- Goes before every script.
--
-- KEYS[1] is a partition's due set, "PREFIX:{PARTITION}:due". The other keys are named from it:
-- they share its hash tag, and so its slot in a cluster.

local due_key = KEYS[1]
local partition = string.sub(due_key, 1, -4)
local statuses = { "waiting", "playing", "finished" }
local clock = redis.call("TIME")
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- Also the name of the match's channel.
local function match_key(id)
  return partition .. "match:" .. id
end

local function log_key(id)
  return partition .. "log:" .. id
end

local function invite_key(invite)
  return partition .. "invite:" .. invite
end

local function is_hash(key)
  return redis.call("TYPE", key).ok == "hash"
end

local function expire_at(id, invite, time)
  redis.call("PEXPIREAT", match_key(id), time)
  redis.call("PEXPIREAT", log_key(id), time)
  if invite then
    redis.call("PEXPIREAT", invite_key(invite), time)
  end
end

local function unlist(id)
  redis.call("ZREM", due_key, id)
  for _, status in ipairs(statuses) do
    redis.call("ZREM", partition .. status, id)
  end
end
