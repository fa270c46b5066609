#include "layers.h"

#include "kit/x86.h"

enum { SMALL_FUNCTION = 256 };

static void mark_callers(const SeamModule *module, Text part, uintptr_t function) {
    for (ByteStream code = stream_of(module_memory(module), part);
         stream_skip_past(&code, X86_CALL);) {
        if (x86_target_at(code.memory, code.at) == function) {
            mark_function(module_function_at(module, code.at), SEAM_LAYER_GC);
        }
    }
}

/*
 * Each entry point of the collector reads the process's CPU clock, for GC.total_time. Nothing else
 * near them does. They share a small function for that, unless the compiler has inlined it.
 */
static void mark_collector(const SeamModule *module) {
    enum { REACH = 96 << 10, MOVE_TO_FIRST_ARGUMENT = 0xbf };
    const Text all = module_code(module);
    const uintptr_t middle = module_address(module, "rb_during_gc");
    const uintptr_t clock = module_import_slot(module, "clock_gettime");
    if (!clock || middle < all.start + REACH || middle + 2 * REACH > all.start + all.length) {
        return;
    }
    const Text near = {middle - REACH, 2 * (size_t)REACH};
    for (ByteStream code = stream_of(module_memory(module), near);
         stream_skip_past(&code, MOVE_TO_FIRST_ARGUMENT);) {
        uintptr_t at = code.at;
        if (X86_SKIP(code.memory, &at, "\x02\0\0\0") &&
            x86_slot_called_at(code.memory, all, at) == clock) {
            const uintptr_t reader = module_function_at(module, at);
            mark_function(reader, SEAM_LAYER_GC);
            if (module_function_at(module, reader + SMALL_FUNCTION) != reader) {
                mark_callers(module, near, reader);
            }
        }
    }
}

/* The parser's entry points end by jumping to a function that is not exported. */
static void mark_parser(const SeamModule *module) {
    const uintptr_t entry = module_address(module, "rb_parser_compile_file_path");
    const Text start = {entry, entry ? SMALL_FUNCTION : 0};
    for (ByteStream code = stream_of(module_memory(module), start);
         stream_skip_past(&code, X86_JUMP);) {
        const uintptr_t target = x86_target_at(code.memory, code.at);
        if (module_function_at(module, code.at) == entry &&
            module_function_at(module, target) == target) {
            mark_function(target, SEAM_LAYER_COMPILER);
        }
    }
}

void ruby_mark_layers(const SeamModule *module, const Ruby *ruby) {
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    mark_function(ruby->interpreter, SEAM_LAYER_SCRIPT);
    MARK_EXPORTS(module, SEAM_LAYER_COMPILER, "rb_parser_compile_file_path",
                 "rb_parser_compile_string_path", "rb_iseq_new_with_opt", "rb_iseq_compile_node",
                 "rb_yjit_iseq_gen_entry_point", "rb_zjit_iseq_gen_entry_point");
    mark_parser(module);
    mark_collector(module);
}
