-- A sales report that is slower than it should be, for `make demo` to profile.
local json = require("dkjson")

local function make_orders(count)
  local orders = {}
  for id = 1, count do
    orders[id] = { id = id, customer = "customer " .. id * 7919 % 1500, cents = id * 37 % 10000 }
  end
  return json.encode(orders)
end

local Ledger = {}
Ledger.__index = Ledger

function Ledger:find(customer)
  for _, account in ipairs(self.accounts) do
    if account.customer == customer then return account end
  end
end

function Ledger:book(order)
  local account = self:find(order.customer)
  if not account then
    account = { customer = order.customer, cents = 0 }
    table.insert(self.accounts, account)
  end
  account.cents = account.cents + order.cents
end

local function render(orders)
  local text = ""
  for _, order in ipairs(orders) do
    text = text .. string.format("%6d  %-16s %8.2f\n", order.id, order.customer, order.cents / 100)
  end
  return text
end

local orders = json.decode(make_orders(20000))
local ledger = setmetatable({ accounts = {} }, Ledger)
for _, order in ipairs(orders) do
  ledger:book(order)
end
print(("%d customers, %d bytes of report"):format(#ledger.accounts, #render(orders)))
