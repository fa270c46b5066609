#include "functions.h"

#include <string.h>

#include "kit/cache.h"
#include "language.h"
#include "script_text.h"

enum { NAME_CAPACITY = 256, FILE_CAPACITY = 2048 };

/* A SharedFunctionInfo's flags, and in the 32 bits after them its number within its script. */
enum { SYNTAX_KIND_SHIFT = 7, SYNTAX_KIND_MASK = 7, SYNTAX_WRAPPED = 4 /* a CommonJS module */ };

enum {
    SCOPE_LOCAL_COUNT = 24,
    SCOPE_MAX_INLINE_NAMES = 74, /* more are in one hash table */
};

/* What follows the names and kinds of a function's captured variables in its ScopeInfo. */
typedef struct ScopeTail {
    Tagged name;
    Tagged slot;
    Tagged inferred_name;
    Tagged positions[2]; /* its first and its last */
} ScopeTail;

static bool read_scope(const Vm *vm, Tagged scope, ScopeTail *tail) {
    const V8Layout *layout = &vm->process->build.layout;
    if (node_type(vm, scope) != vm->process->build.scope_type) {
        return false;
    }
    const size_t locals = (uint32_t)node_integer(node_field(vm, scope, SCOPE_LOCAL_COUNT));
    const size_t names = locals <= SCOPE_MAX_INLINE_NAMES ? locals : 1;
    const uintptr_t start = scope - V8_OBJECT_TAG;
    const uintptr_t end_of_locals =
        start + vm->process->build.scope_variables + (names + locals) * V8_WORD;
    const uintptr_t positions = layout->scope_positions
                                    ? start + layout->scope_positions
                                    : end_of_locals + offsetof(ScopeTail, positions);
    return vm->memory->read(vm->memory, end_of_locals, tail, offsetof(ScopeTail, positions)) &&
           vm->memory->read(vm->memory, positions, tail->positions, sizeof tail->positions);
}

/* V8 infers "Parser.parse" for `Parser.prototype.parse = function () {}`. */
static void name_function(const Vm *vm, const ScopeTail *scope, char *text,
                          SeamFunctionInfo *info) {
    const bool is_named = node_string_length(vm, scope->name) > 0;
    node_string_copy(vm, is_named ? scope->name : scope->inferred_name, text, NAME_CAPACITY);
    char *dot = is_named ? NULL : strrchr(text, '.');
    info->name = text;
    if (dot && dot > text && dot[1]) {
        *dot = '\0';
        info->prefix = text;
        info->name = dot + 1;
    }
}

__attribute__((noinline)) static SeamFunction define(const Vm *vm, Tagged shared, uint64_t flags,
                                                     const V8Script *script) {
    char name[NAME_CAPACITY];
    char file[FILE_CAPACITY];
    ScopeTail scope;
    SeamFunctionInfo info = {
        .size = sizeof info, .file = file, .language = NODE_ADAPTER_NAME, .variant = flags >> 32};
    if (info.variant == 0 || (flags >> SYNTAX_KIND_SHIFT & SYNTAX_KIND_MASK) == SYNTAX_WRAPPED) {
        info.name = "(top level)";
        info.line = node_script_line(vm, script, 0);
    } else if (read_scope(vm, node_field(vm, shared, vm->process->build.shared_name), &scope)) {
        name_function(vm, &scope, name, &info);
        info.line = node_script_line(vm, script, node_integer(scope.positions[0]));
        info.last_line = node_script_line(vm, script, node_integer(scope.positions[1]));
    } else {
        return 0;
    }
    info.source = node_script_describe(vm, script, file, sizeof file);
    info.is_cached = true;
    return seam_function_define(&info);
}

bool node_function_script(const Vm *vm, Tagged shared, V8Script *script) {
    return node_type(vm, shared) == vm->process->build.shared_type &&
           node_script_open(vm, node_field(vm, shared, vm->process->build.shared_script), script);
}

bool node_function_open(const Vm *vm, Tagged shared, V8Function *function) {
    if (!node_function_script(vm, shared, &function->script)) {
        return false;
    }
    const uint64_t flags = node_field(vm, shared, vm->process->build.shared_flags);
    const uint64_t key = KEY(function->script.key, shared, flags >> 32);
    function->handle = seam_recall(key);
    if (!function->handle) {
        /* One that leads to WebAssembly has a script too, but a bare name in place of a scope. */
        if (node_string_length(vm, node_field(vm, shared, vm->process->build.shared_name)) > 0) {
            return false;
        }
        function->handle = define(vm, shared, flags, &function->script);
        seam_remember(key, function->handle);
    }
    return true;
}
