#include "define.h"

#include "../lua/language.h"
#include "builtins.h"
#include "kit/cache.h"

static SeamFunction define_builtin(const Vm *vm, unsigned kind, uintptr_t native, Name *name) {
    SeamFunctionInfo info = {.size = sizeof info,
                             .native = native ? native : vm->build->interpreter};
    luajit_name_builtin(&vm->build->builtin_names, kind, name);
    lua_description_set_name(&info, name);
    return define_once(&info, info.native);
}

/* Tells apart the functions of one line, by numbers and the instructions that the JIT leaves. */
static uint32_t hash_code(const SeamMemory *memory, const Code *code) {
    enum { HASHED = 256 };
    const size_t number_count =
        code->proto.number_count < HASHED ? code->proto.number_count : HASHED;
    uint64_t key = text_key(memory, code->proto.size,
                            (Text){code->proto.constants, number_count * sizeof(Value)});
    Instruction instruction;
    for (uint32_t i = 0;
         i < code->proto.code_size && i < HASHED && READ_AT(memory, code->start, i, &instruction);
         i++) {
        if (instruction.op < OP_ITERC) {
            key = seam_key_add(key,
                               (uint64_t)instruction.d << 16 | instruction.a << 8 | instruction.op);
        }
    }
    return (uint32_t)key;
}

static void list_parameters(const SeamMemory *memory, const Proto *proto,
                            char list[PARAMETERS_SIZE]) {
    char name[NAME_SIZE];
    for (uint32_t slot = 0; slot < proto->parameter_count; slot++) {
        luajit_local_name(memory, proto, slot, 0, name);
        if (!lua_description_add_parameter(list, name)) {
            return;
        }
    }
}

/* In a stripped chunk every function starts at line zero. */
static bool is_main_chunk(const Vm *vm, const Code *code) {
    Instruction header = {0};
    READ(vm->memory, code->start, &header);
    return code->proto.line == 0 && code->proto.parameter_count == 0 &&
           code->proto.upvalue_count == 0 &&
           header.op >= vm->build->first_header + HEADER_OF_VARARGS;
}

/* The source gives a better name, if it can be had. Tables are searched only where it cannot. */
static void find_name(const Stack *stack, Frame frame, const Code *code,
                      const SeamFunctionInfo *info, Name *name) {
    if (code->proto.line > 0 || !code->proto.lines) {
        luajit_name_by_definition(stack, frame, code, name);
    }
    if (!name->name[0] && is_main_chunk(&stack->vm, code)) {
        *name = (Name){.name = "(main chunk)"};
    } else if (!name->name[0] && (!code->proto.lines || info->source == SEAM_NO_SOURCE ||
                                  seam_file_is_ambiguous(info->file))) {
        const StateTables tables = luajit_tables(&stack->vm);
        lua_search_name(&tables, code->start, name);
    }
}

__attribute__((noinline)) static SeamFunction describe_code(const Stack *stack, Frame frame,
                                                            const Code *code, uint64_t chunk_key) {
    const SeamMemory *memory = stack->vm.memory;
    const Proto *proto = &code->proto;
    const Text chunk_name = luajit_string(memory, proto->chunk_name);
    Name name = {0};
    if (proto->line == LINE_OF_BUILTIN) {
        text_copy(memory, chunk_name, name.name, sizeof name.name);
        return define_builtin(&stack->vm, KIND_LUA, 0, &name);
    }
    char file[PATH_SIZE];
    char parameters[PARAMETERS_SIZE] = "";
    SeamFunctionInfo info = {.size = sizeof info,
                             .language = LUA_ADAPTER_NAME,
                             .parameters = parameters,
                             .line = proto->line,
                             .last_line = proto->line + proto->line_count,
                             .variant = hash_code(memory, code),
                             .object = code->start};
    list_parameters(memory, proto, parameters);
    lua_description_set_chunk(
        &info, memory, (ChunkName){chunk_name, chunk_key, stack->vm.build->chunk_texts}, file);
    info.source = proto->lines ? info.source : SEAM_NO_SOURCE;
    find_name(stack, frame, code, &info, &name);
    lua_description_set_name(&info, &name);
    return define_once(&info, 0);
}

SeamFunction luajit_define_code(const Stack *stack, Frame frame, const Code *code) {
    const Proto *proto = &code->proto;
    String chunk_name;
    if (!READ_OBJECT(stack->vm.memory, proto->chunk_name, &chunk_name, TYPE_STRING)) {
        return 0;
    }
    const uint64_t chunk_key =
        seam_key_add(chunk_name.length, (uint64_t)chunk_name.serial << 32 | chunk_name.hash);
    const uint64_t key =
        KEY(chunk_key, code->start, (uint64_t)proto->line << 32 | proto->line_count,
            (uint64_t)proto->size << 32 | proto->code_size);
    return CACHED(key, describe_code(stack, frame, code, chunk_key));
}

__attribute__((noinline)) static SeamFunction describe_native(const Vm *vm,
                                                              const Closure *closure) {
    Name name = {0};
    if (closure->kind == KIND_C || vm->build->is_unhooked) {
        const StateTables tables = luajit_tables(vm);
        lua_search_name(&tables, closure_code(closure), &name);
    }
    return define_builtin(vm, closure->kind, closure->native, &name);
}

SeamFunction luajit_define_native(const Vm *vm, const Closure *closure) {
    uint64_t key = KEY(vm->build->interpreter, closure->native, closure->kind);
    if (closure->kind == KIND_C) {
        /* Closing a state unloads its C modules, and another's may come to their addresses. */
        key = text_key(vm->memory, seam_key_add(key, vm->global),
                       (Text){closure->native, 2 * sizeof key});
    }
    return CACHED(key, describe_native(vm, closure));
}
