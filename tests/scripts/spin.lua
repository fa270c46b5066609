-- Spends CPU time in Lua code.
local function spin(seconds)
  local stop = os.clock() + (seconds or 0.1)
  repeat
    local sum = 0
    for i = 1, 20000 do sum = sum + i end
  until os.clock() > stop
end

return spin
