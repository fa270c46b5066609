#include "builtins.h"

#include "objects.h"

const char luajit_naming_script[] =
    "local function list(prefix, from)\n"
    "  for key, value in next, from do\n"
    "    if type(value) == 'function' then probe(value, prefix .. key) end\n"
    "  end\n"
    "end\n"
    /* The iterators that no library lists, and the functions that have aliases. */
    "probe(ipairs{}, 'ipairs') probe(string.gmatch('', ''), 'string.gmatch')\n"
    "probe(coroutine.wrap(print), 'coroutine.wrap') probe(io.stdin:lines(), 'io.lines')\n"
    "list('', _G) list('file:', getmetatable(io.stdin))\n"
    "for name in next, package.preload do\n"
    "  local module = require(name)\n"
    "  if type(module) == 'function' then probe(module, name) end\n"
    "end\n"
    "for name, module in next, package.loaded do\n"
    "  if type(module) == 'table' then list(name .. '.', module) end\n"
    "end\n"
    "list('buffer:', debug.getmetatable(require('string.buffer').new()))\n"
    "local ffi = package.loaded.ffi\n"
    "if ffi then\n"
    "  list('cdata:', debug.getmetatable(ffi.new 'int')) list('clib:', debug.getmetatable(ffi.C))\n"
    "end\n";

static const char *last_word(const char *name) {
    const char *method = strrchr(name, ':');
    const char *field = strrchr(name, '.');
    return method ? method + 1 : field ? field + 1 : name;
}

/* For a function in Lua: the entry with that last word, or else the first free one, or the end. */
static size_t find_entry(const BuiltinNames *names, unsigned kind, const char *word) {
    if (kind != KIND_LUA) {
        return kind;
    }
    size_t index = BUILTIN_KINDS;
    while (index < COUNT(names->entries) && names->entries[index][0] &&
           strcmp(last_word(names->entries[index]), word) != 0) {
        index++;
    }
    return index;
}

void luajit_add_builtin(BuiltinNames *names, const Closure *closure, const char *name) {
    const size_t index = find_entry(names, closure->kind, last_word(name));
    char *entry = index < COUNT(names->entries) ? names->entries[index] : NULL;
    if (closure->kind != KIND_C && entry && !entry[0] && strlen(name) < BUILTIN_NAME_SIZE) {
        stpcpy(entry, name);
    }
}

void luajit_name_builtin(const BuiltinNames *names, unsigned kind, Name *name) {
    const size_t index = find_entry(names, kind, name->name);
    const char *entry = index < COUNT(names->entries) ? names->entries[index] : "";
    if (!entry[0] || strnlen(entry, BUILTIN_NAME_SIZE) == BUILTIN_NAME_SIZE) {
        return;
    }
    const char *word = last_word(entry);
    stpcpy(name->name, word);
    if (word > entry) {
        *(char *)mempcpy(name->prefix, entry, (size_t)(word - 1 - entry)) = '\0';
        name->is_method = word[-1] == ':';
    }
}
