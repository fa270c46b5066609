/* The fields are those of global_State in lj_obj.h, and of GG_State in lj_dispatch.h. */
#include "inspect.h"

#include "kit/modules.h"
#include "objects.h"

enum { WORD = sizeof(uintptr_t), GLOBAL_SIZE = 1024, JIT_STATE_END = 2048, DISPATCH_END = 8192 };

/* lua_gc calls nothing but the collector's two entry points, and lua_getallocf follows it. */
static void mark_collector(const SeamModule *module) {
    enum { CALL = 0xe8, LONGEST = 1024, ALIGNMENT = 16 };
    const uintptr_t start = module_address(module, "lua_gc");
    const size_t size = module_address(module, "lua_getallocf") - start;
    for (uintptr_t at = start; size <= LONGEST && at < start + size; at++) {
        const uint64_t code = read_word(module->memory, at);
        const uintptr_t target = at + 1 + sizeof(int32_t) + (int32_t)(code >> 8);
        if ((uint8_t)code == CALL && target % ALIGNMENT == 0 && target >= module->start &&
            target < module->end) {
            mark_function(target, SEAM_LAYER_GC);
        }
    }
}

const char *luajit_inspect_module(Build *build, const SeamModule *module) {
    const uintptr_t version = module_find_text(module, "LuaJIT 2.1.");
    *build = (Build){.code_start = module->start, .code_end = module->end, .is_unhooked = true};
    if (!version || !module_find_text(module, "string.buffer")) {
        return LUAJIT_REQUIREMENTS;
    }
    read_string(module->memory, version + strlen("LuaJIT "), build->version, sizeof build->version);
    build->version[strcspn(build->version, " ")] = '\0';
    mark_collector(module);
    mark_function(module_address(module, "lua_loadx"), SEAM_LAYER_COMPILER);
    return NULL;
}

/* Two instructions for calls of C functions come before the running thread and a trace's base. */
static void find_fields(Build *build, const Vm *vm) {
    enum { SLOTS_FOR_C = 20 }; /* their operand */
    size_t last_table = 0;
    for (size_t offset = GLOBAL_MAIN_THREAD; offset < GLOBAL_SIZE; offset += WORD) {
        const uint64_t word = global_word(vm, offset);
        const uint32_t header = (uint32_t)word - (SLOTS_FOR_C << 8) - HEADER_COUNT;
        if ((header == OP_JMP + 1 || header == OP_JMP + 1 + BIT_OPERATOR_COUNT) &&
            (word >> 32) - (uint32_t)word <= 1) {
            build->first_header = (uint8_t)header;
            build->trace_base = offset + 2 * WORD;
            build->registry = last_table;
            return;
        }
        last_table = value_as(word, TYPE_TABLE) ? offset : last_table;
    }
}

/* The dispatch table has the handler of each bytecode, and the first starts the interpreter. */
static uintptr_t find_interpreter(const Vm *vm) {
    uintptr_t lowest = UINTPTR_MAX;
    size_t count = 0;
    for (size_t offset = GLOBAL_SIZE; offset < DISPATCH_END; offset += WORD) {
        const uintptr_t word = global_word(vm, offset);
        const bool is_code = word >= vm->build->code_start && word < vm->build->code_end;
        if (!is_code && count > OP_JMP) {
            break;
        }
        count = is_code ? count + 1 : 0;
        lowest = !is_code ? UINTPTR_MAX : word < lowest ? word : lowest;
    }
    return count > OP_JMP ? lowest : 0;
}

/* It can be found only once it has a trace. */
static size_t find_trace_table(const Vm *vm) {
    enum { TRIED_TRACES = 8 };
    for (size_t offset = vm->build->trace_base; offset < JIT_STATE_END; offset += WORD) {
        TraceTable table;
        Trace trace;
        const bool may_be_it = READ(vm->memory, vm->global + offset, &table) &&
                               is_object_address(table.traces) && table.size <= UINT16_MAX &&
                               table.first_free <= table.size;
        for (uint32_t number = 1; may_be_it && number < TRIED_TRACES; number++) {
            if (luajit_read_trace(vm, &table, number, &trace)) {
                return offset;
            }
        }
    }
    return 0;
}

void luajit_inspect_state(Build *build, const SeamMemory *memory, uintptr_t global) {
    const Vm *vm = &(Vm){build, memory, global};
    if (!build->interpreter) {
        find_fields(build, vm);
        build->interpreter = build->registry ? find_interpreter(vm) : 0;
        mark_function(build->interpreter, SEAM_LAYER_SCRIPT);
        if (build->interpreter) {
            seam_unwind_override(build->interpreter);
        }
    }
    if (build->interpreter && !build->trace_table) {
        build->trace_table = find_trace_table(vm);
    }
}
