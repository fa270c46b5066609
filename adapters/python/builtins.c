#include "builtins.h"

#include "kit/cache.h"

/* PyMethodDef. */
enum { METHOD_NAME = 0, METHOD_FUNCTION = 8, METHOD_SIZE = 32 };

/* Py_TPFLAGS_IMMUTABLETYPE, which no class that is written in Python has. */
enum { IS_IMMUTABLE = 1 << 8 };

/* Far more than any class has. They end a search through memory that has been freed. */
enum { MAX_BASES = 64, MAX_METHODS = 1024 };

static uintptr_t unwrapped(const Python *python, uintptr_t function) {
    for (size_t i = 0; i < COUNT(python->wrapped_builtins); i++) {
        if (function == python->wrapped_builtins[i].wrapper) {
            return python->wrapped_builtins[i].original;
        }
    }
    return function;
}

bool python_builtin_read(const Vm *vm, uintptr_t object, Builtin *builtin) {
    const uintptr_t type = field_of(vm, object, OBJECT_TYPE);
    *builtin = (Builtin){.object = object, .type = type};
    if (type == vm->python->builtin_type || type == vm->python->method_type) {
        builtin->method = field_of(vm, object, BUILTIN_METHOD);
    } else if (type == vm->python->descriptor_type) {
        builtin->method = field_of(vm, object, DESCRIPTOR_METHOD);
    } else if (type == vm->python->type_type && (field_of(vm, object, TYPE_FLAGS) & IS_IMMUTABLE)) {
        const uintptr_t shortcut = field_of(vm, object, TYPE_VECTORCALL);
        builtin->function = shortcut ? shortcut : field_of(vm, object, TYPE_NEW);
    }
    if (builtin->method) {
        builtin->function = unwrapped(vm->python, word_at(vm, builtin->method + METHOD_FUNCTION));
    }
    return builtin->function != 0;
}

/* The class or base that declares a method, so that a subclass gives it no second name. */
static uintptr_t find_declarer(const Vm *vm, uintptr_t type, uintptr_t method) {
    for (int depth = 0; type && depth < MAX_BASES; depth++) {
        uintptr_t entry = field_of(vm, type, TYPE_METHODS);
        for (int i = 0; i < MAX_METHODS && word_at(vm, entry); i++, entry += METHOD_SIZE) {
            if (entry == method) {
                return type;
            }
        }
        type = field_of(vm, type, TYPE_BASE);
    }
    return 0;
}

static uintptr_t find_class(const Vm *vm, const Builtin *builtin) {
    const uintptr_t is_class = UINT64_C(1) << 31; /* Py_TPFLAGS_TYPE_SUBCLASS */
    if (builtin->type == vm->python->descriptor_type) {
        return field_of(vm, builtin->object, DESCRIPTOR_TYPE);
    }
    const uintptr_t self = field_of(vm, builtin->object, BUILTIN_SELF);
    const uintptr_t type = field_of(vm, self, OBJECT_TYPE);
    const uintptr_t of_class_method =
        field_of(vm, type, TYPE_FLAGS) & is_class ? find_declarer(vm, self, builtin->method) : 0;
    return of_class_method ? of_class_method : find_declarer(vm, type, builtin->method);
}

static void copy_prefix(const Vm *vm, const Builtin *builtin, char prefix[NAME_CAPACITY]) {
    const uintptr_t class = find_class(vm, builtin);
    if (class) {
        read_string(vm->memory, field_of(vm, class, TYPE_NAME), prefix, NAME_CAPACITY);
        return;
    }
    python_str_copy(vm, field_of(vm, builtin->object, BUILTIN_MODULE), prefix, NAME_CAPACITY);
    if (strcmp(prefix, "builtins") == 0) {
        prefix[0] = '\0';
    }
}

__attribute__((noinline)) static SeamFunction define(const Vm *vm, const Builtin *builtin,
                                                     uintptr_t text) {
    char name[NAME_CAPACITY];
    char prefix[NAME_CAPACITY] = "";
    read_string(vm->memory, text, name, sizeof name);
    if (builtin->method) {
        copy_prefix(vm, builtin, prefix);
    }
    return seam_function_define(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                                    .name = name,
                                                    .prefix = prefix,
                                                    .native = builtin->function});
}

SeamFunction python_builtin_function(const Vm *vm, const Builtin *builtin) {
    const uintptr_t name = builtin->method ? word_at(vm, builtin->method + METHOD_NAME)
                                           : field_of(vm, builtin->object, TYPE_NAME);
    const uint64_t key = KEY(builtin->method, builtin->function, name);
    return CACHED(key, define(vm, builtin, name));
}
