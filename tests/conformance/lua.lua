-- name: Lua
-- command: lua5.4
-- version: {command} -v
-- releases: 5\.[1-5]
-- run: {command} {file}
-- layers: script runtime
-- callback under: table.sort

local work = tonumber(os.getenv("WORK")) / 1000

local function light(stop)
  local x = 1
  repeat
    for i = 1, 1500000 do x = (x * 31 + i) % 1009 end
  until os.clock() > stop
end

local function heavy(stop)
  local x = 1
  repeat
    for i = 1, 1500000 do x = (x * 31 + i) % 1009 end -- the hot line
  until os.clock() > stop
end

local function outer()
  local start = os.clock()
  light(start + work) -- the light call
  local middle = os.clock()
  heavy(middle + 2 * work) -- the heavy call
  print("took light " .. math.floor(1000 * (middle - start)))
  print("took heavy " .. math.floor(1000 * (os.clock() - middle)))
end

local function churn()
  local x = 1
  for i = 1, 2000 do x = (x * 31 + i) % 1009 end
end

local function descend(levels)
  if levels > 1 then descend(levels - 1) else churn() end
end

local function recursing()
  descend(12)
end

local function fail()
  churn()
  error(false)
end

local function attempt()
  fail()
end

local function recover()
  churn()
end

local function raising()
  if not pcall(attempt) then recover() end
end

local function visit()
  churn()
end

local function visiting()
  table.sort({1, 2}, visit)
end

local function produce()
  for turn = 1, 2 do
    churn()
    coroutine.yield(turn)
  end
end

local function consume()
  churn()
end

local function resuming()
  for _ in coroutine.wrap(produce) do consume() end
end

local function measure(name, phase)
  local start = os.clock()
  repeat
    for _ = 1, 500 do phase() end
  until os.clock() > start + work
  print("took " .. name .. " " .. math.floor(1000 * (os.clock() - start)))
end

local function hear()
  io.read() -- the blocked line
end

local function idle()
  print("listening")
  io.stdout:flush()
  table.sort({1, 2}, hear)
end

print("ready")
io.stdout:flush()
io.read()
outer()
measure("recursing", recursing)
measure("raising", raising)
measure("visiting", visiting)
measure("resuming", resuming)
idle()
os.exit(3)
