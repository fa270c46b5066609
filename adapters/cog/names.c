#include "names.h"

#include "bytecodes.h"
#include "kit/cache.h"

enum { DEEPEST_BLOCK = 64, VALUE_SLOT = 1, STATE_SELECTOR_SLOT = 1, FORMAT_SLOT = 2 };

/* A metaclass has no name. Its only instance is the one class that it has besides its superclass.
 */
static bool add_class_name(StringBuffer *name, const CogVm *vm, CogObject class) {
    const uint32_t name_slot = vm->process->class_name_slot;
    if (cog_add_text(name, vm, cog_field(vm, class, name_slot))) {
        return true;
    }
    for (size_t slot = COG_BEHAVIOR_SLOTS; slot < class.slots && slot < UINT8_MAX; slot++) {
        const CogObject instance = cog_field(vm, class, slot);
        if (cog_is_integer(cog_slot(vm, instance, FORMAT_SLOT)) &&
            cog_add_text(name, vm, cog_field(vm, instance, name_slot))) {
            buffer_add(name, " class");
            return true;
        }
    }
    return false;
}

/* A method with pragmas has an AdditionalMethodState in place of its selector. */
static bool add_selector(StringBuffer *name, const CogVm *vm, const CogBytecodes *method) {
    const CogObject literal = method->literal_count > 1
                                  ? cog_field(vm, method->object, method->literal_count - 1)
                                  : (CogObject){0};
    return cog_add_text(name, vm, literal) ||
           (cog_field(vm, literal, 0).address == method->object.address &&
            cog_add_text(name, vm, cog_field(vm, literal, STATE_SELECTOR_SLOT)));
}

static uint32_t index_among_literals(const CogVm *vm, const CogBytecodes *outer, uintptr_t block) {
    uint32_t slot = outer->literal_count;
    while (slot > 0 && cog_field(vm, outer->object, slot).address != block) {
        slot--;
    }
    return slot;
}

/* A CompiledBlock's last literal is the method or block around it. Returns that path, with a
 * byte for each step and the outermost highest. */
static uint64_t go_to_home(const CogVm *vm, CogBytecodes *method) {
    uint64_t path = 0;
    CogBytecodes outer;
    for (int depth = 0;
         depth < DEEPEST_BLOCK &&
         cog_read_bytecodes(vm, cog_slot(vm, method->object, method->literal_count), &outer);
         depth++) {
        path = path >> 8 |
               (uint64_t)(index_among_literals(vm, &outer, method->object.address) % UINT8_MAX + 1)
                   << 56;
        *method = outer;
    }
    return path;
}

/* It is not inlined, so that its buffers are off the stack before the listing's are on it. */
__attribute__((noinline)) static SeamFunction define(const CogVm *vm, const CogBytecodes *method,
                                                     uint32_t block) {
    CogBytecodes home = *method;
    const uint64_t path = go_to_home(vm, &home);
    const CogObject binding = cog_field(vm, home.object, home.literal_count);
    StringBuffer class = {0};
    StringBuffer selector = {0};
    buffer_add(&class, block || path ? "[] in " : "");
    const bool has_class = add_class_name(&class, vm, cog_field(vm, binding, VALUE_SLOT));
    if (!add_selector(&selector, vm, &home) && !has_class) {
        return 0;
    }
    buffer_add(&class, has_class ? "" : "(no class)");
    /* A method that was compiled again with other bytecodes has other offsets, and so its own row.
     */
    const Text bytecodes = {method->object.address + WORD + method->first,
                            method->end - method->first};
    const uint16_t contents = text_key(vm->memory, KEY(path, method->first), bytecodes);
    const uint32_t order = block ? block : path >> 48; /* as in the source */
    return define_once(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                           .name = selector.length ? selector.letters : NULL,
                                           .prefix = class.letters,
                                           .separator = ">>",
                                           .language = "cog",
                                           .variant = order << 16 | contents},
                       0);
}

SeamFunction cog_function(const CogVm *vm, const CogBytecodes *method, uint32_t block) {
    const SeamFunction function = define(vm, method, block);
    if (function) {
        CACHED(KEY(key_add_string(0, "listing"), function), cog_list(vm, method, block, function));
    }
    return function;
}

uint64_t cog_method_key(const CogVm *vm, const CogBytecodes *method) {
    const uintptr_t selector = cog_slot(vm, method->object, method->literal_count - 1);
    return KEY(method->object.address, method->header, method->end, selector,
               cog_object(vm, selector).hash, cog_slot(vm, method->object, method->literal_count),
               cog_word(vm, method->object.address + WORD + method->first));
}
