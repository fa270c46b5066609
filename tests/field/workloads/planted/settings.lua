-- Formats the same table for each of many lines.
local vim = _G.vim
local settings, lines = {}, {}
for index = 1, 200 do
    settings["option" .. index] = { index, name = "value" }
end
for index = 1, 400 do
    local text = vim.inspect(settings) -- the slow line
    lines[index] = text:sub(1, 1)
end
vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
