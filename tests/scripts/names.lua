-- Each way of naming a function. None is called by the name that it was given.
local spin = require("spin")
local M = { nested = {} }
local function plain() spin(0.05) end
local assigned = function() spin(0.05) end
function M.field() spin(0.05) end
function M.nested:method() spin(self and 0.05) end
M.stored = function() spin(0.05) end
local handlers = {
  on_open = function() spin(0.05) end,
}
local left, right = function(a) spin(a and 0.05) end, function(b) spin(b and 0.05) end

for _, alias in ipairs { plain, assigned, M.field, M.nested.method, M.stored, handlers.on_open,
                         left, right, function() spin(0.05) end } do
  alias(true)
end
