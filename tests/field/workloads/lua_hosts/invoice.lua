-- The work that each host's script does.
local function invoice(number)
  local lines = {}
  for item = 1, 1500 do
    lines[item] = { name = "part-" .. item, cents = item * number % 997 * 10000 + item }
  end
  table.sort(lines, function(a, b) return a.cents > b.cents end)
  return lines[1].name
end

return invoice
