-- Follows a script that has been wrapped as the function `on`, and runs it on each of KEYS.
-- An error on one key takes the place of its result, and stops no other.

local replies = {}
for number, key in ipairs(KEYS) do
  local worked, reply = pcall(on, { key })
  replies[number] = worked and reply or redis.error_reply(type(reply) == "table" and reply.err or reply)
end
return replies
