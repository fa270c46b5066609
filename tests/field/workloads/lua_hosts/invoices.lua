-- For a host that only runs a script.
local invoice = dofile("invoice.lua")

for number = 1, 600 do print(invoice(number)) end
