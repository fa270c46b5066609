std = "lua54"
max_line_length = 100

-- Its hot line is long, and its garbage unread, on purpose.
files["tests/scripts/layers.lua"] = { max_line_length = false, ignore = { "kept" } }
