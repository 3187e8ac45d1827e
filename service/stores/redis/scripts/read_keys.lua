#!lua flags=allow-oom
-- Runs one command on each of several keys. ARGV is the command, the number of keys, the keys, and its arguments.

local found, count = {}, tonumber(ARGV[2])
for number = 1, count do
  found[number] = redis.call(ARGV[1], partition .. ARGV[2 + number], unpack(ARGV, 3 + count))
end
return { now, found }
