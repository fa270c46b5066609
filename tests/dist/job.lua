-- Spends known CPU times in two functions.
local function long(stop)
  repeat local _ = string.rep("x", 1000):upper():gsub("X", "y") until os.clock() > stop
end

local function short(stop)
  repeat local _ = string.rep("x", 1000):upper():gsub("X", "y") until os.clock() > stop
end

long(os.clock() + 0.9)
short(os.clock() + 0.6)
print("done")
