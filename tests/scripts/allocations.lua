-- Prints each function's name, and the bytes that the VM itself counts for it.
local ROUNDS = tonumber(arg and arg[1]) or 200
local padding = string.rep("x", 10000)
local last

local function tables()
  for i = 1, 2000 do
    last = {i, i, i, i}
  end
end

local function closures()
  for i = 1, 2000 do
    last = function() return i end
  end
end

local function strings(round)
  for i = 1, 20 do
    last = string.char(round % 256, math.floor(round / 256), i) .. padding
  end
end

local functions = {tables = tables, closures = closures, strings = strings}
local bytes = {}
for round = 1, ROUNDS do
  collectgarbage()
  collectgarbage("stop")
  -- LuaJIT regrows its buffer here, as the VM would count only the growth of a resize.
  last = round .. padding
  for name, work in pairs(functions) do
    local before = collectgarbage("count")
    work(round)
    bytes[name] = (bytes[name] or 0) + (collectgarbage("count") - before) * 1024
  end
end
collectgarbage()
for name, count in pairs(bytes) do
  print(name, string.format("%.0f", count))
end
return last
