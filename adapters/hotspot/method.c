#include "method.h"

#include <string.h>

#include "constants.h"
#include "kit/cache.h"
#include "kit/string_buffer.h"
#include "language.h"
#include "lines.h"
#include "listing.h"

static uintptr_t constant_of(const JvmMethod *method, uintptr_t object, JvmField index) {
    return hotspot_constant(method->vm, method->pool, hotspot_get(method->vm, object, index));
}

bool hotspot_method_read(const Vm *vm, uintptr_t address, JvmMethod *method) {
    const uintptr_t body = hotspot_get(vm, address, layout_of(vm)->method.body);
    const uintptr_t pool = body ? hotspot_get(vm, body, layout_of(vm)->method.pool) : 0;
    const uintptr_t holder = pool ? hotspot_get(vm, pool, layout_of(vm)->pool.holder) : 0;
    if (!holder || (address | body | pool | holder) % JVM_WORD != 0) {
        return false;
    }
    const uintptr_t start = body + layout_of(vm)->method.body_size;
    *method = (JvmMethod){
        .vm = vm,
        .body = body,
        .pool = pool,
        .bytecode = {start, start + hotspot_get(vm, body, layout_of(vm)->method.code_size)},
        .class_name = hotspot_get(vm, holder, layout_of(vm)->class_name)};
    method->name = constant_of(method, body, layout_of(vm)->method.name);
    return method->name && method->class_name;
}

/* A class names its file without a folder, which by convention is its package. */
static void find_file(const JvmMethod *method, StringBuffer *file) {
    const uintptr_t owner =
        layout_of(method->vm)->pool.is_source_file_in_holder
            ? hotspot_get(method->vm, method->pool, layout_of(method->vm)->pool.holder)
            : method->pool;
    const uintptr_t name = constant_of(method, owner, layout_of(method->vm)->pool.source_file);
    if (name) {
        hotspot_add_symbol(file, method->vm, method->class_name);
        const char *slash = strrchr(file->letters, '/');
        file->length = slash ? (size_t)(slash + 1 - file->letters) : 0;
        hotspot_add_symbol(file, method->vm, name);
    }
}

/* Keeps apart overloads that share their lines, or have none. */
static uint32_t hash_signature(const JvmMethod *method) {
    StringBuffer signature = {0};
    hotspot_add_symbol(&signature, method->vm,
                       constant_of(method, method->body, layout_of(method->vm)->method.signature));
    return (uint32_t)key_add_string(0, signature.letters);
}

/* Its names take much of a walker's stack, so they must be gone before the listing starts. */
__attribute__((noinline)) static SeamFunction define(const JvmMethod *method, bool *is_glue) {
    StringBuffer name = {0};
    StringBuffer class = {0};
    StringBuffer file = {0};
    SeamFunctionInfo info = {.size = sizeof info,
                             .name = name.letters,
                             .prefix = class.letters,
                             .file = file.letters,
                             .language = HOTSPOT_ADAPTER_NAME,
                             .is_cached = true};
    hotspot_add_symbol(&name, method->vm, method->name);
    hotspot_line_range(method, &info.line, &info.last_line);
    /* The JDK makes many classes of one name for lambdas, proxies and so on. They count as one. */
    *is_glue = hotspot_add_class(&class, method->vm, method->class_name) && info.line == 0;
    if (!*is_glue) {
        find_file(method, &file);
        info.variant = hash_signature(method);
    }
    return seam_function_define(&info);
}

SeamFunction hotspot_method_function(const JvmMethod *method) {
    /* The memory of an unloaded class is used again. */
    const uint64_t key = KEY(method->body, method->bytecode.end, method->name, method->class_name);
    SeamFunction function = seam_recall(key);
    if (!function) {
        bool is_glue = false;
        function = define(method, &is_glue);
        seam_remember(key, function);
        if (function && !is_glue) {
            hotspot_method_list(method, function);
        }
    }
    return function;
}
