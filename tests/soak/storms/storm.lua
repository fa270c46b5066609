-- For Lua and LuaJIT: coroutines, errors, collections, code that comes and goes, and children.
local has_jit, jit = pcall(require, "jit")
local load = rawget(_G, "loadstring") or load -- Lua 5.1's takes no string

local function descend(depth, leaf)
  if depth == 0 then return leaf() end
  return 1 + descend(depth - 1, leaf)
end

local function coroutines(round)
  local sum = 0
  for i = 1, 150 do
    local outer = coroutine.wrap(function()
      local inner = coroutine.create(function()
        descend(i, function() return coroutine.yield(i) end)
        error({ round })
      end)
      coroutine.yield(select(2, coroutine.resume(inner)))
      return select(2, coroutine.resume(inner, 0))[1]
    end)
    sum = sum + outer() + (i % 3 > 0 and outer() or 0)
  end
  return sum
end

local function fresh_code(round)
  local sum = 0
  for i = 1, 40 do
    local text = ("local x = 0 for i = 1, 3000 do x = (x + i * %d) %% 9973 end return x"):format(i)
    sum = sum + load(text, "=chunk" .. round .. "." .. i)()
  end
  return sum
end

local function garbage(round)
  local weak, words = setmetatable({}, { __mode = "k" }), {}
  for i = 1, 3000 do
    weak[setmetatable({ i }, { __gc = function() descend(5, os.clock) end })] = i
    words[i % 200 + 1] = ("%d:%d"):format(i * 7919 % 1009, round):gsub("%d", function(digit)
      return digit .. digit
    end)
  end
  table.sort(words, function(a, b) return a > b end)
  collectgarbage(round % 2 == 0 and "collect" or "step")
  return words[1]
end

for round = 1, 20 do
  local child = io.popen("echo " .. round)
  local overflowed = round % 10 == 0 and not pcall(descend, -1, os.clock)
  print(coroutines(round), fresh_code(round), garbage(round), child:read("*l"), overflowed)
  child:close()
  io.stdout:flush()
  if has_jit and round % 3 == 0 then jit.flush() end
end
