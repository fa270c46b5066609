-- Stacks that are not a plain chain of calls. The argument names the case.
local spin = require("spin")
local collectable = require("collectable")
local load = pcall(load, "") and load or rawget(_G, "loadstring")
local cases = {}

local function inner() spin(0.2) end
local function protected() coroutine.yield() pcall(inner) end
local function outer()
  local resume = coroutine.wrap(protected)
  resume()
  resume()
end
function cases.coroutines() coroutine.resume(coroutine.create(outer)) end

local function finalize() spin(0.2) end
function cases.finalizer()
  collectable(finalize)
  collectgarbage()
end

local function lookup() spin(0.2) end
function cases.metamethod() return setmetatable({}, { __index = lookup }).missing end

local function descend(depth)
  if depth > 0 then descend(depth - 1) else spin(0.3) end
end
function cases.deep() descend(15000) end

local function growing(size)
  local list = {}
  for i = 1, size do list[i] = false end
  return list
end
function cases.garbage(mode)
  pcall(collectgarbage, mode) -- some versions have only one
  local kept = growing(50000)
  for i = 1, 1500000 do
    kept[i % 50000 + 1] = { i } -- allocates
  end
  return kept
end

function cases.compiling()
  local source = string.rep("x = y + 1\n", 5000)
  repeat load(source) until os.clock() > 0.3
end

-- Each chunk is collected before the next is loaded, which then gets its addresses. The function
-- that it calls stays, and tells which chunk a sample was taken in.
local function work1() spin(0.08) end
local function work2() spin(0.08) end
local function work3() spin(0.08) end
local function work4() spin(0.08) end
function cases.reloading()
  for i, work in ipairs({ work1, work2, work3, work4 }) do
    load(("local function chunk%d(run) run() end chunk%d(...)"):format(i, i))(work)
    collectgarbage()
  end
end

local function fail(depth)
  if depth == 0 then error({}) end
  string.gsub("x", ".", function() fail(depth - 1) end)
end
local function grow(depth) return depth > 0 and grow(depth - 1) + 1 or coroutine.yield(0) end

-- Errors, moving stacks and dying coroutines, as fast as they come.
function cases.churn()
  local rounds = 0
  repeat
    pcall(fail, rounds % 20)
    coroutine.wrap(grow)(rounds % 300)
    rounds = rounds + 1
  until os.clock() > 0.7
  print("done")
end

cases[arg[1]](arg[2])
