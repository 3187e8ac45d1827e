#!lua
-- Compare, write the snapshot, append to the log, set the due time, publish.
-- Returns the match's expiry, or 0 if another commit came first.

local id, parent, commit, snapshot, version, status, due_in, ttl, new_invite, log_of, entries = unpack(ARGV, 1, 11)
-- After those come that many entries for the log, and then writes to make with the commit.
local first_entry, first_step = 12, 12 + entries
local key = match_key(id)
-- The field "shelf" holds the status under which the match is indexed.
local found = redis.call("HMGET", key, "commit", "shelf", "invite")

if found[1] == commit then
  -- This is a repeat. It writes all the same, so that a WAIT after it covers the first run.
  redis.call("SET", written_key, now)
  return { now, redis.call("PEXPIRETIME", key) }
end
if (found[1] or "") ~= parent then
  return { now, 0 }
end
local copied = log_of == "" and 0 or version - entries
if copied > 0 and redis.call("LLEN", log_key(log_of)) < copied then
  return { now, 0 }
end

-- An error does not undo earlier writes, so whatever could fail is tried before the first.
if parent ~= "" and redis.call("LLEN", log_key(id)) ~= version - entries then
  return redis.error_reply("BROKENLOG the log does not match the snapshot")
end
for _, command in ipairs({ { "RPUSH", 0 }, { "ZREM", 0 }, { "ZADD", 0, 0 }, { "PEXPIREAT", 0 }, { "PEXPIRETIME" } }) do
  if not redis.acl_check_cmd(command[1], key, unpack(command, 2)) then
    return redis.error_reply("NOPERM the ACL has been narrowed")
  end
end
redis.call("ZCARD", due_key)
steps_allowed(first_step)
if found[3] then
  redis.call("EXISTS", invite_key(found[3]))
end
if found[2] ~= status then
  for _, name in ipairs(statuses) do
    redis.call("ZCARD", partition .. name)
  end
end

local invite = found[3]
if parent == "" then
  redis.call("HSETNX", sweep_key, "looked_at", now) -- in case an outage comes before the next sweep
  redis.call("DEL", key, log_key(id))
  if copied > 0 then
    redis.call("COPY", log_key(log_of), log_key(id))
    redis.call("LTRIM", log_key(id), 0, copied - 1)
  end
  if new_invite ~= "" then
    invite = new_invite
    redis.call("HSET", key, "invite", invite)
    redis.call("SET", invite_key(invite), id)
  end
end
-- "tries" counts the leases since this commit. It is -1 when nobody has to act.
redis.call("HSET", key, "commit", commit, "snapshot", snapshot, "shelf", status, "tries", due_in == "" and -1 or 0)
for at = first_entry, first_step - 1 do
  redis.call("RPUSH", log_key(id), ARGV[at])
end
if found[2] ~= status then
  unlist(id)
  redis.call("ZADD", partition .. status, now, id)
end

local expiry
if ttl == "" then
  expiry = redis.call("PEXPIRETIME", key)
else
  expiry = now + ttl
  expire_at(id, invite, expiry)
end
-- A match with nothing due stays in the set under its expiry, so that it is unlisted when it goes.
redis.call("ZADD", due_key, due_in == "" and expiry + 1 or now + due_in, id)
take_steps(first_step)
-- The commit is made, whether or not anyone can be told of it.
redis.pcall("SPUBLISH", key, commit)
return { now, expiry }
