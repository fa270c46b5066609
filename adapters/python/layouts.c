#include "layouts.h"

#include "kit/memory.h"
#include "kit/modules.h"

static const Layout layouts[] = {
    {.minor = 11,
     .runtime_interpreters = 40,
     .interpreter_threads = 16,
     .thread_id = 152,
     .thread_frame = 56,
     .thread_top = 304,
     .c_frame_frame = 8,
     .c_frame_outer = 16,
     .frame_code = 32,
     .frame_previous = 48,
     .frame_owner = 69,
     .frame_slots = 72,
     .code_sizes = 68,
     .code_units = 184,
     .ascii_data = 48,
     .string_data = 72,
     .tuple_items = 24},
    {.minor = 12,
     .runtime_interpreters = 40,
     .interpreter_threads = 72,
     .thread_id = 136,
     .thread_frame = 56,
     .thread_top = 240,
     .c_frame_outer = 8,
     .frame_previous = 8,
     .frame_owner = 70,
     .frame_slots = 72,
     .code_sizes = 64,
     .code_version = 92,
     .code_units = 192,
     .ascii_data = 40,
     .string_data = 56,
     .tuple_items = 24},
    {.minor = 13,
     .thread_id = 152,
     .thread_frame = 72,
     .thread_top = 240,
     .frame_previous = 8,
     .frame_owner = 70,
     .frame_slots = 72,
     .code_sizes = 64,
     .code_version = 92,
     .code_units = 200,
     .ascii_data = 40,
     .string_data = 56,
     .tuple_items = 24},
    {.minor = 14,
     .thread_id = 152,
     .thread_frame = 72,
     .thread_top = 240,
     .frame_previous = 8,
     .frame_owner = 74,
     .frame_slots = 80,
     .code_sizes = 64,
     .code_version = 92,
     .code_units = 208,
     .ascii_data = 40,
     .string_data = 56,
     .tuple_items = 32},
};

/* From 3.13 on, _PyRuntime starts with _Py_DebugOffsets. This is as much of it as we need. */
typedef struct DebugOffsets {
    char cookie[8];
    uint64_t version;
    uint64_t is_free_threaded;
    uint64_t runtime_size;
    uint64_t runtime_finalizing;
    uint64_t runtime_interpreters;
    uint64_t interpreter_size;
    uint64_t interpreter_id;
    uint64_t interpreter_next;
    uint64_t interpreter_threads;
} DebugOffsets;

uintptr_t python_layout_version(const SeamModule *module) {
    return read_word(module_memory(module), module_address(module, "Py_Version"));
}

static const Layout *find_release(const SeamModule *module) {
    enum { FINAL_RELEASE = 0xf0 };
    const uintptr_t version = python_layout_version(module);
    for (size_t i = 0; i < COUNT(layouts); i++) {
        if (version >> 16 == (3 << 8 | layouts[i].minor) && (version & 0xff) == FINAL_RELEASE) {
            return &layouts[i];
        }
    }
    return NULL;
}

const char *python_layout_find(const SeamModule *module, Layout *layout) {
    const Layout *known = find_release(module);
    const SeamMemory *memory = module_memory(module);
    DebugOffsets offsets;
    const uintptr_t code_type = module_address(module, "PyCode_Type");
    if (!known || !READ(memory, seam_module_symbol(module, "_PyRuntime"), &offsets) || !code_type) {
        return "Seam reads the releases of CPython " PYTHON_RELEASES ".";
    }
    *layout = *known;
    if (!layout->runtime_interpreters) {
        if (offsets.is_free_threaded) {
            return "Seam does not read free-threaded builds.";
        }
        layout->runtime_interpreters = offsets.runtime_interpreters;
        layout->interpreter_next = offsets.interpreter_next;
        layout->interpreter_threads = offsets.interpreter_threads;
    }
    return read_word(memory, code_type + TYPE_BASIC_SIZE) == layout->code_units
               ? NULL
               : "this build lays out its objects in a way of its own.";
}
