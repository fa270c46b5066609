-- A script that runs before a scan, and so also without one.
-- luacheck: globals categories prerule action
local invoice = dofile("invoice.lua")
categories = { "safe" }

function prerule() return true end

function action()
  local names = {}
  for number = 1, 600 do names[number % 5 + 1] = invoice(number) end
  return names
end
