-- Answers http_load.py. HAProxy ends gracefully at SIGUSR1.
-- luacheck: globals core
local invoice = dofile("invoice.lua")

core.register_service("shop", "http", function(applet)
  local number = tonumber(applet.path:match("%d+$"))
  local body = number and invoice(number) or ""
  applet:set_status(200)
  applet:add_header("content-length", #body)
  applet:start_response()
  applet:send(body)
  if not number then os.execute("kill -USR1 " .. core.get_info().Pid) end
end)
