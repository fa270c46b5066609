-- Programs whose call counts are known: lua counted.lua CASE [COUNT [memory]]
local collectable = require("collectable")
local load = rawget(_G, "loadstring") or load
local cases = {}

local function leaf() end

function cases.recursion()
  local function fib(n)
    if n < 2 then return n end
    return fib(n - 1) + fib(n - 2)
  end
  local function descend(n, ...)
    if n > 0 then descend(n - 1, ...) end
    leaf()
  end
  descend(14999, "extra")
  print(fib(20))
end

function cases.tail_calls(count)
  local odd
  local function even(n, ...)
    if n == 0 then return select("#", ...) end
    return odd(n - 1)
  end
  function odd(n) return even(n - 1, "extra") end
  print(even(2 * count))
  leaf()
end

function cases.errors(count)
  local function fail() error("failed", 0) end
  local function middle() fail() end
  local function handle(message) return message end
  for _ = 1, count do
    assert(not pcall(middle) and not xpcall(middle, handle))
    leaf()
  end
end

function cases.closing(count)
  local function close() end
  local closing = load("local _ <close> = setmetatable({}, { __close = ... }) error()")
  for _ = 1, count do assert(not pcall(closing, close)) end
end

function cases.overflow()
  local function forever() return 1 + forever() end
  local function handle() return "handled" end
  print(xpcall(forever, handle))
  leaf()
end

function cases.coroutines(count)
  local function step() end
  local function pause() coroutine.yield() end
  local function inner()
    while true do
      pause()
      step()
    end
  end
  local function outer()
    local resume = coroutine.wrap(inner)
    while true do
      resume()
      coroutine.yield()
    end
  end
  local function doomed() error("failed") end
  local function abandoned() pause() end
  local thread = coroutine.create(outer)
  for _ = 1, count do
    coroutine.resume(thread)
    coroutine.resume(coroutine.create(doomed))
    coroutine.wrap(abandoned)()
    leaf()
  end
  print(coroutine.status(thread))
end

function cases.yielding(count)
  local function pause() coroutine.yield() end
  local resume = coroutine.wrap(function()
    while pcall(pause) do leaf() end
  end)
  for _ = 1, count do resume() end
end

function cases.nesting()
  local function nest(n)
    if n > 0 then coroutine.wrap(nest)(n - 1) end
    leaf()
  end
  nest(99)
end

function cases.callbacks()
  local function index() return 1 end
  local function add() return 2 end
  local function call() return 3 end
  local function replace() return "" end
  local object = setmetatable({}, { __index = index, __add = add, __call = call })
  for _ = 1, 100 do assert(object.field + (object + object) + object() == 6) end
  print((string.gsub("one two three", "%a+", replace)))

  local comparisons = 0
  local function before(a, b)
    comparisons = comparisons + 1
    return a < b
  end
  local numbers = {}
  for i = 1, 200 do numbers[i] = i * 7919 % 1009 end
  table.sort(numbers, before)
  io.stderr:write(comparisons)
end

function cases.finalizers()
  local function finalize() leaf() end
  local function broken() error("failed") end
  local function last() end
  for _ = 1, 1000 do
    collectable(finalize)
    if _VERSION >= "Lua 5.4" then collectable(broken) end -- before, its error went on
  end
  cases.kept = collectable(last)
end

function cases.reloading(count)
  for i = 1, count do
    local name = i % 4 == 0 and "rare" or "usual"
    load(("local function %s() end %s()"):format(name, name))()
    if i % 7 == 0 then collectgarbage() end
  end
end

function cases.asking()
  local hook, mask, count = debug.gethook()
  print(hook, mask, count, (debug.gethook(coroutine.create(leaf))))
  leaf()
end

function cases.hooking()
  local lines = 0
  local function count() lines = lines + 1 end
  debug.sethook(count, "l")
  leaf()
  print(lines, debug.gethook() == count)
end

cases[arg[1]](tonumber(arg[2]) or 1000)
if arg[3] then
  io.stderr:write(io.open("/proc/self/status"):read("*a"):match("VmHWM:%s*(%d+)"))
end
