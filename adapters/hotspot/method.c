#include "method.h"

#include <string.h>

#include "adapter.h"
#include "constants.h"
#include "lines.h"

static uintptr_t constant_of(const JvmMethod *method, uintptr_t object, JvmField index) {
    return jvm_constant(method->memory, method->pool, jvm_get(method->memory, object, index));
}

bool jvm_method_read(const SeamMemory *memory, uintptr_t address, JvmMethod *method) {
    const uintptr_t body = jvm_get(memory, address, jvm_layout.method.body);
    const uintptr_t pool = body ? jvm_get(memory, body, jvm_layout.method.pool) : 0;
    const uintptr_t holder = pool ? jvm_get(memory, pool, jvm_layout.pool.holder) : 0;
    if (!holder || (address | body | pool | holder) % JVM_WORD != 0) {
        return false;
    }
    const uintptr_t start = body + jvm_layout.method.body_size;
    *method =
        (JvmMethod){.memory = memory,
                    .body = body,
                    .pool = pool,
                    .bytecode = {start, start + jvm_get(memory, body, jvm_layout.method.code_size)},
                    .class_name = jvm_get(memory, holder, jvm_layout.class_name)};
    method->name = constant_of(method, body, jvm_layout.method.name);
    return method->name && method->class_name;
}

/* A class names its file without a folder, which by convention is its package. */
static void find_file(const JvmMethod *method, Phrase *file) {
    const uintptr_t owner = jvm_layout.pool.is_source_file_in_holder
                                ? jvm_get(method->memory, method->pool, jvm_layout.pool.holder)
                                : method->pool;
    const uintptr_t name = constant_of(method, owner, jvm_layout.pool.source_file);
    if (name) {
        jvm_add_symbol(file, method->memory, method->class_name);
        const char *slash = strrchr(file->letters, '/');
        file->length = slash ? (size_t)(slash + 1 - file->letters) : 0;
        jvm_add_symbol(file, method->memory, name);
    }
}

/* Keeps apart overloads that share their lines, or have none. */
static uint32_t hash_signature(const JvmMethod *method) {
    Phrase signature = {0};
    jvm_add_symbol(&signature, method->memory,
                   constant_of(method, method->body, jvm_layout.method.signature));
    uint64_t hash = 0;
    for (size_t i = 0; i < signature.length; i++) {
        hash = seam_key_add(hash, (uint8_t)signature.letters[i]);
    }
    return (uint32_t)hash;
}

/* Its names take much of a walker's stack, so they must be gone before the listing starts. */
__attribute__((noinline)) static SeamFunction define(const JvmMethod *method, bool *is_glue) {
    Phrase name = {0};
    Phrase class = {0};
    Phrase file = {0};
    SeamFunctionInfo info = {.size = sizeof info,
                             .name = name.letters,
                             .prefix = class.letters,
                             .file = file.letters,
                             .language = HOTSPOT_ADAPTER_NAME};
    jvm_add_symbol(&name, method->memory, method->name);
    jvm_line_range(method, &info.line, &info.last_line);
    /* The JDK makes many classes of one name for lambdas, proxies and so on. They count as one. */
    *is_glue = jvm_add_class(&class, method->memory, method->class_name) && info.line == 0;
    if (!*is_glue) {
        find_file(method, &file);
        info.variant = hash_signature(method);
    }
    return seam_function_define(&info);
}

SeamFunction jvm_method_function(const JvmMethod *method) {
    /* The memory of an unloaded class is used again. */
    uint64_t key = seam_key_add(seam_key_add(0, method->body), method->bytecode.end);
    key = seam_key_add(seam_key_add(key, method->name), method->class_name);
    SeamFunction function = seam_recall(key);
    if (!function) {
        bool is_glue = false;
        function = define(method, &is_glue);
        seam_remember(key, function);
        if (function && !is_glue) {
            jvm_method_list(method, function);
        }
    }
    return function;
}
