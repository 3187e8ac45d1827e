-- Goes before the scripts that take guards and writes. Those are the end of ARGV, with five words for each.

-- Whether every guard holds. An error does not undo earlier writes, so this also tries every key.
local function steps_allowed(first)
  for at = first, #ARGV, 5 do
    local kind, key, value, number, other = unpack(ARGV, at, at + 4)
    key = partition .. key
    if kind == "holds" or kind == "lacks" then
      if redis.call("GET", key) ~= (kind == "holds" and value) then
        return false
      end
    elseif kind == "scores" then
      if tonumber(redis.call("ZSCORE", key, value)) ~= tonumber(number) then
        return false
      end
    elseif kind ~= "publish" then
      redis.call((kind == "put" or kind == "drop") and "EXISTS" or "ZCARD", key)
      if other ~= "" then
        redis.call("EXISTS", partition .. other)
      end
    end
  end
  return true
end

local function take_steps(first)
  for at = first, #ARGV, 5 do
    local kind, key, value, number, other = unpack(ARGV, at, at + 4)
    key = partition .. key
    if kind == "put" and number == "0" then
      redis.call("SET", key, value)
    elseif kind == "put" then
      redis.call("SET", key, value, "PX", number)
    elseif kind == "drop" then
      redis.call("DEL", key)
    elseif kind == "rank" and (other == "" or redis.call("EXISTS", partition .. other) == 0) then
      redis.call("ZADD", key, number, value)
    elseif kind == "rerank" then
      redis.call("ZADD", key, "XX", number, value)
    elseif kind == "unrank" then
      redis.call("ZREM", key, value)
    elseif kind == "publish" then
      redis.pcall("SPUBLISH", key, value)
    end
  end
end
