std = "lua54"
max_line_length = 100

-- Its hot line is long on purpose.
files["tests/scripts/layers.lua"] = { max_line_length = false }
