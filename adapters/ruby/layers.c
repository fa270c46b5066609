#include "layers.h"

#include "kit/byte_stream.h"

enum { CALL = 0xe8, JUMP = 0xe9, SMALL_FUNCTION = 256 };

/* Where the distance that is at an address leads, if it is an instruction's last part. */
static uintptr_t target_at(const SeamMemory *memory, uintptr_t address) {
    int32_t distance = 0;
    return READ(memory, address, &distance) ? address + sizeof distance + distance : 0;
}

/* Moves past the next byte of that value, which need not be the start of an instruction. */
static bool skip_past(ByteStream *code, uint8_t wanted) {
    for (uint8_t byte = 0; stream_next(code, &byte);) {
        if (byte == wanted) {
            return true;
        }
    }
    return false;
}

static bool skip_bytes(const SeamMemory *memory, uintptr_t *at, const char *wanted, size_t length) {
    char bytes[8];
    const bool is_there =
        memory->read(memory, *at, bytes, length) && !memcmp(bytes, wanted, length);
    *at += is_there ? length : 0;
    return is_there;
}

#define SKIP(memory, at, bytes) skip_bytes(memory, at, bytes, sizeof(bytes) - 1)

/* The slot through which the instruction at an address calls an import, or zero. */
static uintptr_t slot_called_at(const SeamModule *module, Text code, uintptr_t at) {
    const SeamMemory *memory = module_memory(module);
    if (SKIP(memory, &at, "\xff\x15")) { /* call *slot(%rip) */
        return target_at(memory, at);
    }
    uintptr_t stub = SKIP(memory, &at, "\xe8") ? target_at(memory, at) : 0;
    if (stub - code.start >= code.length) {
        return 0;
    }
    SKIP(memory, &stub, "\xf3\x0f\x1e\xfa");                              /* endbr64 */
    SKIP(memory, &stub, "\xf2");                                          /* bnd */
    return SKIP(memory, &stub, "\xff\x25") ? target_at(memory, stub) : 0; /* jmp *slot(%rip) */
}

static void mark_callers(const SeamModule *module, Text part, uintptr_t function) {
    for (ByteStream code = stream_of(module_memory(module), part); skip_past(&code, CALL);) {
        if (target_at(code.memory, code.at) == function) {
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
         skip_past(&code, MOVE_TO_FIRST_ARGUMENT);) {
        uintptr_t at = code.at;
        if (SKIP(code.memory, &at, "\x02\0\0\0") && slot_called_at(module, all, at) == clock) {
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
    for (ByteStream code = stream_of(module_memory(module), start); skip_past(&code, JUMP);) {
        const uintptr_t target = target_at(code.memory, code.at);
        if (module_function_at(module, code.at) == entry &&
            module_function_at(module, target) == target) {
            mark_function(target, SEAM_LAYER_COMPILER);
        }
    }
}

void ruby_mark_layers(const SeamModule *module, const Ruby *ruby) {
    static const char compilers[][32] = {
        "rb_parser_compile_file_path",  "rb_parser_compile_string_path",
        "rb_iseq_new_with_opt",         "rb_iseq_compile_node",
        "rb_yjit_iseq_gen_entry_point", "rb_zjit_iseq_gen_entry_point"};
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    mark_function(ruby->interpreter, SEAM_LAYER_SCRIPT);
    for (size_t i = 0; i < COUNT(compilers); i++) {
        mark_function(module_address(module, compilers[i]), SEAM_LAYER_COMPILER);
    }
    mark_parser(module);
    mark_collector(module);
}
