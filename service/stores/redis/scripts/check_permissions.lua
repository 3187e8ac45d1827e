#!lua flags=allow-oom
-- Returns the names of those commands, in a JSON list, that the user may not run. It runs none of them.

local denied = {}
for _, command in ipairs(cjson.decode(ARGV[1])) do
  if not redis.acl_check_cmd(unpack(command)) then
    table.insert(denied, command[1])
  end
end
return { now, denied }
