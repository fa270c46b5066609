-- Waits for its input to end, and then prints each phase's milliseconds. No phase reads the clock,
-- where a busy kernel would put it aside.
local function timed(work, rounds)
  local start = os.clock()
  for _ = 1, rounds do work() end
  print(1000 * (os.clock() - start))
end

local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local function recursing() fib(27) end

local function before(a, b) return a % 1000 < b % 1000 end

local function sorting()
  local numbers = {}
  for i = 1, 40000 do numbers[i] = i * 7919 % 100003 end
  table.sort(numbers, before)
end

local function produce()
  local sum = 0
  for i = 1, 3000000 do sum = sum + i % 7 end
  coroutine.yield(sum)
end

local function resuming() coroutine.wrap(produce)() end

print("ready")
io.stdout:flush()
io.read("*a")
timed(recursing, 12)
timed(sorting, 6)
timed(resuming, 12)
