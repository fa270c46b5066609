-- Edits a buffer through neovim's Lua library, while LuaJIT's profiler writes a stack a sample.
local vim = _G.vim
local profile = require("jit.profile")
local samples = {}

local function note(thread, count)
  local frames, level = {}, 0
  for frame in function() return debug.getinfo(thread, level, "S") end do
    if frame.what ~= "C" then
      frames[#frames + 1] = frame.source:match("[^/@]*$") .. ":" .. frame.linedefined
    end
    level = level + 1
  end
  for _ = 1, count do samples[#samples + 1] = table.concat(frames, ";") end
end

local function fill(round)
  local settings = {}
  for index = 1, 2000 do
    settings["option" .. index] = { round = round, weights = { index % 7, index % 11 } }
  end
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(vim.inspect(settings), "\n"))
end

local function substitute()
  vim.cmd([[silent %s/\v(\w+) \= (\d+)/\2 -- \1/ | sort u]])
end

local function count_words()
  local count = 0
  for _, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    count = count + #vim.split(vim.trim(line), "%s+")
  end
  return count
end

local function edit()
  local words = 0
  for round = 1, 15 do
    fill(round)
    words = words + count_words()
    substitute()
  end
  return words
end

profile.start("fi1", note) -- without "f", a trace is sampled only as it exits
local words = edit()
profile.stop()
io.write(words, "\n")
vim.fn.writefile(samples, "peer.folded")
