-- Dissects a protocol whose packets are one byte.
-- luacheck: globals Proto DissectorTable
local invoice = dofile("invoice.lua")
local shop = Proto("shop", "Shop")

function shop.dissector(packet, about)
  about.cols.info = invoice(packet(0, 1):uint())
end

DissectorTable.get("udp.port"):add(7000, shop)
