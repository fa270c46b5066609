#include "define.h"

#include <string.h>

#include "adapter.h"
#include "names.h"
#include "objects.h"

enum { PATH_SIZE = 2048, SHOWN_SOURCE = 40, MAX_SOURCE_SIZE = 1 << 20 };

static void set_name(SeamFunctionInfo *info, const Name *name) {
    info->name = name->name;
    info->prefix = name->prefix;
    info->separator = name->is_method ? ":" : ".";
}

/* As Lua's own messages show it: [string "first line..."]. */
static void abbreviate(char *source) {
    static const char opening[] = "[string \"";
    const size_t line = strcspn(source, "\r\n");
    const size_t shown = line < SHOWN_SOURCE ? line : SHOWN_SOURCE;
    const bool is_whole = source[shown] == '\0';
    memmove(source + sizeof opening - 1, source, shown);
    memcpy(source, opening, sizeof opening - 1);
    stpcpy(source + sizeof opening - 1 + shown, is_whole ? "\"]" : "...\"]");
}

/* A chunk that is loaded again has new addresses, but must not take more room each time. */
static SeamSource define_source(const SeamMemory *memory, const ChunkCache *chunk, size_t length) {
    const uintptr_t text = chunk->source + sizeof(LuaString);
    const uint64_t address_key = seam_key_add(chunk->key, chunk->source);
    SeamSource source = seam_recall(address_key);
    if (source || length > MAX_SOURCE_SIZE) {
        return source;
    }
    const uint64_t text_key = bytes_key(memory, length, text, length);
    source = seam_recall(text_key);
    if (!source) {
        source = seam_source_define((const char *)text, length);
        seam_remember(text_key, source);
    }
    seam_remember(address_key, source);
    return source;
}

/* A chunk is named "@path" or "=title". Any other name is the chunk's text, or a careless path. */
static void set_file(const SeamMemory *memory, const ChunkCache *chunk, char file[PATH_SIZE],
                     SeamFunctionInfo *info) {
    const size_t length = string_copy(memory, chunk->source, file, PATH_SIZE);
    info->file = file[0] == '@' || file[0] == '=' ? file + 1 : file;
    info->source = file[0] == '=' ? SEAM_NO_SOURCE : 0;
    if (info->file != file || !strpbrk(file, " \t\r\n(=")) {
        return;
    }
    info->source = define_source(memory, chunk, length);
    abbreviate(file);
}

/* Leaves the list empty if it does not fit. */
static void list_parameters(const SeamMemory *memory, const LuaProto *proto, char *list,
                            size_t capacity) {
    char *end = list;
    *end = '\0';
    for (uint32_t i = 0; i < proto->parameter_count; i++) {
        char name[NAME_SIZE];
        if (!bytecode_local_name(memory, proto, i, proto->is_vararg ? 1 : 0, name) ||
            (size_t)(end - list) + strlen(name) + 2 > capacity) {
            *list = '\0';
            return;
        }
        end = stpcpy(stpcpy(end, i > 0 ? "," : ""), name);
    }
}

/* Tells apart the functions of one line. */
static uint32_t hash_code(const SeamMemory *memory, const LuaProto *proto) {
    enum { HASHED_INSTRUCTIONS = 256 };
    uint64_t key = proto->code_size;
    LuaInstruction instruction = 0;
    for (uint32_t i = 0; i < proto->code_size && i < HASHED_INSTRUCTIONS &&
                         READ_AT(memory, proto->code, i, &instruction);
         i++) {
        key = seam_key_add(key, instruction);
    }
    return (uint32_t)key;
}

static uint64_t add_text(uint64_t key, const char *text) {
    return text ? bytes_key(&own_memory, key, (uintptr_t)text, strlen(text) + 1) : key;
}

/* Gives a function that is loaded again, in any state, the handle that it had. */
static SeamFunction define_once(const SeamFunctionInfo *info, uint64_t key) {
    key = seam_key_add(key, (uint64_t)info->line << 32 | info->last_line);
    key = seam_key_add(key, (uint64_t)info->source << 32 | info->variant);
    key = add_text(add_text(add_text(key, info->prefix), info->separator), info->name);
    key = add_text(add_text(key, info->file), info->parameters);
    SeamFunction handle = seam_recall(key);
    if (!handle) {
        handle = seam_function_define(info);
        seam_remember(key, handle);
    }
    return handle;
}

SeamFunction describe_lua_function(const SeamMemory *memory, const LuaFunction *function,
                                   const ChunkCache *chunk) {
    const LuaProto *proto = function->proto;
    char file[PATH_SIZE];
    char parameters[2 * NAME_SIZE];
    Name name = {.name = "(main chunk)"};
    SeamFunctionInfo info = {.size = sizeof info,
                             .language = LUA_ADAPTER_NAME,
                             .parameters = parameters,
                             .line = proto->line,
                             .last_line = proto->last_line};
    list_parameters(memory, proto, parameters, sizeof parameters);
    if (proto->line > 0) {
        bytecode_name(memory, function, &name);
        name.is_method |= strcspn(parameters, ",") == strlen("self") &&
                          strncmp(parameters, "self", strlen("self")) == 0;
        info.variant = hash_code(memory, proto);
    }
    set_name(&info, &name);
    set_file(memory, chunk, file, &info);
    return define_once(&info, 0);
}

__attribute__((noinline)) static SeamFunction
describe_c_function(const SeamMemory *memory, const LuaBuild *build, uintptr_t global,
                    uintptr_t function, uint64_t code_key) {
    Name name = {0};
    SeamFunctionInfo info = {.size = sizeof info, .native = function};
    if (library_name(memory, build->pristine, function, &name) ||
        library_name(memory, global, function, &name)) {
        set_name(&info, &name);
        return define_once(&info, code_key);
    }
    return seam_function_define(&info);
}

SeamFunction define_c_function(const SeamMemory *memory, const LuaBuild *build, uintptr_t global,
                               uintptr_t function) {
    uint64_t code_key = seam_key_add(build->pristine, function);
    uint64_t key = code_key;
    uint64_t code[2] = {0};
    /* Closing a state unloads its C modules, and the next state's may come to their addresses. */
    if (!build_has_code(build, function) && READ(memory, function, &code)) {
        code_key = seam_key_add(seam_key_add(code_key, code[0]), code[1]);
        key = seam_key_add(code_key, global);
    }
    SeamFunction handle = seam_recall(key);
    if (!handle) {
        handle = describe_c_function(memory, build, global, function, code_key);
        seam_remember(key, handle);
    }
    return handle;
}
