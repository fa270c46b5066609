#include "layouts.h"

#include "kit/memory.h"
#include "kit/modules.h"

/*
 * Each row is generated from cpython.offsets and one release's headers. This adds a release:
 *
 *   python3 adapters/kit/offsets.py row adapters/python/cpython.offsets \
 *       $(python3.15-config --includes) >>adapters/python/layouts.inc
 */
static const Layout layouts[] = {
#include "layouts.inc"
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

static const Layout *layout_of(uint32_t minor) {
    for (size_t i = 0; i < COUNT(layouts); i++) {
        if (layouts[i].minor == minor) {
            return &layouts[i];
        }
    }
    return NULL;
}

static const Layout *find_release(const SeamModule *module) {
    enum { FINAL_RELEASE = 0xf0 };
    const uintptr_t version = python_layout_version(module);
    const bool is_release = version >> 24 == 3 && (version & 0xff) == FINAL_RELEASE;
    return is_release ? layout_of(version >> 16 & 0xff) : NULL;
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
        layout->interpreter_modules =
            read_word(memory, module_address(module, "_PyRuntime") + layout->published_modules);
    }
    return read_word(memory, code_type + TYPE_BASIC_SIZE) == layout->code_units
               ? NULL
               : "this build lays out its objects in a way of its own.";
}
