-- Makes an object that has this finalizer. In Lua 5.1, a table cannot have one.
return function(finalize)
  local newproxy = rawget(_G, "newproxy")
  if not newproxy then return (setmetatable({}, { __gc = finalize })) end
  local object = newproxy(true)
  getmetatable(object).__gc = finalize
  return object
end
