-- Goes before every script.
--
-- KEYS[1] is one of a partition's keys, such as "PREFIX:{PARTITION}:due". The others are named from it:
-- they share its hash tag, and so its slot in a cluster.

local partition = string.match(KEYS[1], "^.*}:")
local due_key, sweep_key, outbox_key = partition .. "due", partition .. "sweep", partition .. "outbox"
local written_key = partition .. "written" -- set only to give WAIT something to wait for
local statuses = { "waiting", "playing", "finished" }
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)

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

local function expire_at(id, invite, expiry)
  redis.call("PEXPIREAT", match_key(id), expiry)
  redis.call("PEXPIREAT", log_key(id), expiry)
  if invite then
    redis.call("PEXPIREAT", invite_key(invite), expiry)
  end
end

-- The due set goes last. If an error cuts this short, the sweep still finds the match, and finishes the job.
local function unlist(id)
  for _, status in ipairs(statuses) do
    redis.call("ZREM", partition .. status, id)
  end
  redis.call("ZREM", due_key, id)
end
