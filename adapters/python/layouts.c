#include "layouts.h"

#include "kit/memory.h"
#include "kit/modules.h"

/*
 * Each row is generated from cpython.offsets and one release's headers. This adds a release:
 *
 *   python3 adapters/kit/offsets.py row adapters/python/cpython.offsets \
 *       $(python3.16-config --includes) >>adapters/python/layouts.inc
 */
static const Layout layouts[] = {
#include "layouts.inc"
};

/* From 3.13 on, _PyRuntime starts with _Py_DebugOffsets. This is how that starts. */
typedef struct DebugOffsets {
    char cookie[8];
    uint64_t version;
    uint64_t is_free_threaded;
} DebugOffsets;

enum { FINAL_RELEASE = 0xf0 };

/* 3.10 has no such variable, but was the first to have Py_NewRef. */
uintptr_t python_layout_version(const SeamModule *module) {
    const uintptr_t address = module_address(module, "Py_Version");
    return address                               ? read_word(module_memory(module), address)
           : module_address(module, "Py_NewRef") ? 3 << 24 | 10 << 16 | FINAL_RELEASE
                                                 : 0;
}

static const Layout *layout_of(uint32_t minor, bool is_free_threaded) {
    for (size_t i = 0; i < COUNT(layouts); i++) {
        if (layouts[i].minor == minor && (layouts[i].header_growth > 0) == is_free_threaded) {
            return &layouts[i];
        }
    }
    return NULL;
}

static void read_published(const SeamMemory *memory, uintptr_t runtime, Layout *layout) {
#define READ_PUBLISHED(name)                                                                    \
    layout->name = layout->published.name ? read_word(memory, runtime + layout->published.name) \
                                          : layout->name;
    PYTHON_PUBLISHED(READ_PUBLISHED)
#undef READ_PUBLISHED
}

const char *python_layout_find(const SeamModule *module, Layout *layout) {
    const SeamMemory *memory = module_memory(module);
    const uintptr_t version = python_layout_version(module);
    const uint32_t minor = version >> 16 & 0xff;
    const uintptr_t runtime = module_address(module, "_PyRuntime");
    const uintptr_t code_type = module_address(module, "PyCode_Type");
    DebugOffsets offsets;
    if (version >> 24 != 3 || (version & 0xff) != FINAL_RELEASE || !layout_of(minor, false) ||
        !READ(memory, runtime, &offsets) || !code_type) {
        return "Seam reads the releases of CPython " PYTHON_RELEASES ".";
    }
    const Layout *known = layout_of(minor, minor >= 13 && offsets.is_free_threaded);
    if (!known) {
        return "Seam does not read free-threaded builds of this version.";
    }
    *layout = *known;
    read_published(memory, runtime, layout);
    const size_t code_size = read_word(memory, code_type + layout->header_growth + TYPE_BASIC_SIZE);
    return code_size == layout->code_units && code_size <= LARGEST_CODE
               ? NULL
               : "this build lays out its objects in a way of its own.";
}
