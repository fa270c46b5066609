-- Runs inside a document.
local invoice = dofile("invoice.lua")

for number = 1, 600 do print(invoice(number)) end
