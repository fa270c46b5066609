#include "define.h"

#include "kit/cache.h"
#include "language.h"
#include "names.h"
#include "objects.h"

static void list_parameters(const LuaVm *vm, const LuaProto *proto, char list[PARAMETERS_SIZE]) {
    const LuaArray locals = lua_proto_array(vm, proto, vm->layout->locals);
    uint8_t count = 0;
    READ(vm->memory, proto->address + vm->layout->proto_parameter_count, &count);
    for (uint32_t i = 0; i < count; i++) {
        char name[NAME_SIZE];
        LuaLocal local;
        lua_string_copy(vm, READ_ITEM(vm, locals, i, &local) ? local.name : 0, name, sizeof name);
        if (!lua_description_add_parameter(list, name)) {
            return;
        }
    }
}

/* Tells apart the functions of one line. */
static uint32_t hash_code(const LuaVm *vm, const LuaProto *proto) {
    enum { HASHED_INSTRUCTIONS = 256 };
    uint64_t key = proto->code_size;
    LuaInstruction instruction = 0;
    for (uint32_t i = 0; i < proto->code_size && i < HASHED_INSTRUCTIONS &&
                         READ_AT(vm->memory, proto->code, i, &instruction);
         i++) {
        key = seam_key_add(key, instruction);
    }
    return (uint32_t)key;
}

SeamFunction lua_describe_function(const LuaVm *vm, const LuaFunction *function,
                                   const ChunkCache *chunk) {
    const LuaProto *proto = function->proto;
    char file[PATH_SIZE];
    char parameters[PARAMETERS_SIZE] = "";
    Name name = {.name = "(main chunk)"};
    SeamFunctionInfo info = {.size = sizeof info,
                             .language = LUA_ADAPTER_NAME,
                             .parameters = parameters,
                             .line = proto->line,
                             .last_line = proto->last_line,
                             .object = proto->address};
    list_parameters(vm, proto, parameters);
    if (proto->line > 0) {
        lua_bytecode_name(vm, function, &name);
        info.variant = hash_code(vm, proto);
    }
    lua_description_set_name(&info, &name);
    lua_description_set_chunk(
        &info, vm->memory,
        (ChunkName){lua_string_text(vm, chunk->source), chunk->key, function->build->chunk_texts},
        file);
    return define_once(&info, 0);
}

__attribute__((noinline)) static SeamFunction
describe_c_function(const LuaVm *vm, const LuaBuild *build, uintptr_t global, uintptr_t function,
                    uint64_t code_key) {
    Name name = {0};
    SeamFunctionInfo info = {.size = sizeof info, .native = function};
    if (lua_library_name(vm, build->pristine, function, &name) ||
        lua_library_name(vm, global, function, &name)) {
        lua_description_set_name(&info, &name);
        return define_once(&info, code_key);
    }
    return seam_function_define(&info);
}

SeamFunction lua_define_c_function(const LuaVm *vm, const LuaBuild *build, uintptr_t global,
                                   uintptr_t function) {
    uint64_t code_key = seam_key_add(build->pristine, function);
    uint64_t key = code_key;
    uint64_t code[2] = {0};
    /* Closing a state unloads its C modules, and the next state's may come to their addresses. */
    if (!build_has_code(build, function) && READ(vm->memory, function, &code)) {
        code_key = KEY(code_key, code[0], code[1]);
        key = seam_key_add(code_key, global);
    }
    return CACHED(key, describe_c_function(vm, build, global, function, code_key));
}
