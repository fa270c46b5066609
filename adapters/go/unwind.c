#include "unwind.h"

#include "kit/cache.h"
#include "kit/modules.h"

enum { NAME_CAPACITY = 1024, IS_DEFINED = 1 << 8 /* beside a function's flags */ };

/*
 * Go 1.16 flags none of these. And what mcall runs is the scheduler, which no goroutine calls. The
 * kernel enters the last five, with no return address on the stack.
 */
static const struct {
    const char *name;
    uint8_t flags;
} special_functions[] = {
    {"runtime.goexit", GO_IS_OUTERMOST},
    {"runtime.mstart", GO_IS_OUTERMOST},
    {"runtime.rt0_go", GO_IS_OUTERMOST},
    {"runtime.mcall", GO_IS_OUTERMOST},
    {"runtime.sigtramp", GO_IS_OUTERMOST},
    {"runtime.systemstack", GO_SWITCHES_STACK},
    {"runtime.morestack", GO_SWITCHES_STACK},
    {"runtime.asmcgocall", GO_SWITCHES_STACK},
    {"runtime.cgocallback", GO_SWITCHES_STACK},
    {"runtime.nanotime1", GO_SWITCHES_STACK},
    {"runtime.walltime1", GO_SWITCHES_STACK},
    {"runtime.gogo", GO_SWITCHES_STACK},
    {"runtime.clone", GO_SWITCHES_STACK},
    {"_rt0_amd64_linux", GO_IS_OUTERMOST},
    {"_rt0_amd64", GO_IS_OUTERMOST},
    {"_rt0_arm64_linux", GO_IS_OUTERMOST},
    {"runtime.sigreturn", GO_IS_OUTERMOST},
    {"runtime.sigreturn__sigaction", GO_IS_OUTERMOST},
};

bool go_modules_add(GoModules *modules, const SeamModule *module) {
    for (size_t i = 0; i < modules->count; i++) {
        if (!module_is_local(module) &&
            modules->tables[i].text - module->start < module->end - module->start) {
            return true; /* it came by a fork */
        }
    }
    if (modules->count == COUNT(modules->tables)) {
        seam_warn("A process has more Go modules than Seam reads. The later ones are unwound by "
                  "their frame pointers, and have only the names in their files.");
        return false;
    }
    if (!go_table_find(module, &modules->tables[modules->count])) {
        seam_warn("Some Go code is unwound by its frame pointers, and has only the names in "
                  "its file: Seam reads the tables of Go " GO_RELEASES ".");
        return false;
    }
    modules->count++;
    return true;
}

/* Gives the function its name. Returns its flags, and IS_DEFINED if there was room. */
static unsigned define(const SeamMemory *memory, const GoFunction *function) {

    char name[NAME_CAPACITY];
    read_string(memory, function->name, name, sizeof name);
    unsigned flags = function->flags;
    for (size_t i = 0; i < COUNT(special_functions); i++) {
        flags |= strcmp(name, special_functions[i].name) == 0 ? special_functions[i].flags : 0;
    }
    const bool is_defined = seam_symbol_define(&(SeamSymbol){.size = sizeof(SeamSymbol),
                                                             .start = function->start,
                                                             .name = name,
                                                             .role.layer = SEAM_LAYER_NATIVE});
    return flags | (is_defined ? IS_DEFINED : 0);
}

#if defined(__x86_64__)
/* A call pushes the return address. */
static bool find_return(const SeamWalk *walk, uintptr_t sp, size_t size, SeamCaller *caller) {
    caller->sp = sp + size + sizeof sp;
    return READ(walk->memory, sp + size, &caller->return_address);
}
#else
/* A frame has the link register at its bottom. With no frame it is in a register that we lack. */
static bool find_return(const SeamWalk *walk, uintptr_t sp, size_t size, SeamCaller *caller) {
    caller->sp = sp + size;
    return size > 0 && READ(walk->memory, sp, &caller->return_address);
}
#endif

static bool unwind_by(const GoTable *table, const SeamWalk *walk, SeamCaller *caller) {
    const SeamNativeFrame *frame = &walk->native[walk->native_count - 1];
    GoFunction function;
    if (!go_function_at(walk->memory, table, frame->pc, &function)) {
        return false;
    }
    const uint64_t key = KEY((uintptr_t)define, function.start);
    unsigned flags = seam_recall(key);
    if (!flags) {
        flags = define(walk->memory, &function);
        seam_remember(key, flags & IS_DEFINED ? flags : 0);
    }
    caller->function = function.start;
    caller->is_outermost = flags & GO_IS_OUTERMOST;
    caller->is_elsewhere = !caller->is_outermost && (flags & GO_SWITCHES_STACK);
    if (caller->is_outermost || caller->is_elsewhere || !frame->sp) {
        return true;
    }
    const int32_t size = go_frame_size(walk->memory, table, &function, frame->pc);
    return size >= 0 && find_return(walk, frame->sp, (size_t)size, caller);
}

bool go_find_caller(const GoModules *modules, const SeamWalk *walk, SeamCaller *caller) {
    for (size_t i = 0; i < modules->count; i++) {
        if (unwind_by(&modules->tables[i], walk, caller)) {
            return true;
        }
    }
    return false;
}
