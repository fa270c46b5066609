#include "checks.h"

#include "kit/warnings.h"
#include "objects.h"

enum { SPECIAL_ARRAY_CLASS = 7, SPECIAL_CONTEXT_CLASS = 10, TRIAL_WALKS = 64 };

void cog_refuse(CogProcess *process, const char *cause) {
    process->is_refused = true;
    warn_of_native_stacks("Cog", process->version, cause);
}

bool cog_open(CogVm *vm, const SeamMemory *memory, CogProcess *process) {
    const CogVariables *at = &process->at;
    if (process->is_refused) {
        return false;
    }
    *vm = (CogVm){.memory = memory,
                  .process = process,
                  .nil = read_word(memory, at->nil),
                  .first_trampoline = read_word(memory, at->first_trampoline),
                  .first_method = read_word(memory, at->first_method),
                  .code_end = read_word(memory, at->code_end),
                  .c_stack = read_word(memory, at->c_stack_pointer)};
    /* The stack pointer is first set after the image is loaded, and is never zero again. */
    return read_word(memory, at->stack_pointer) != 0;
}

/* Images differ in where a class has its name. A bootstrapped one may call Array "PCArray". */
static uint32_t find_class_name_slot(const CogVm *vm, CogObject array_class) {
    static const char ending[] = "Array";
    for (uint32_t slot = COG_BEHAVIOR_SLOTS; slot < array_class.slots && slot < UINT8_MAX; slot++) {
        StringBuffer name = {0};
        if (cog_add_text(&name, vm, cog_field(vm, array_class, slot)) &&
            name.length >= strlen(ending) &&
            strcmp(name.letters + name.length - strlen(ending), ending) == 0) {
            return slot;
        }
    }
    return 0;
}

bool cog_check_image(const CogVm *vm) {
    CogProcess *process = vm->process;
    if (process->class_name_slot) {
        return true;
    }
    const CogObject nil = cog_object(vm, vm->nil);
    const CogObject specials = cog_object(vm, cog_word(vm, process->at.special_objects));
    const CogObject array_class = cog_field(vm, specials, SPECIAL_ARRAY_CLASS);
    if (!nil.address || nil.slots != 0 || cog_slot(vm, specials, 0) != vm->nil ||
        array_class.hash != specials.class_index ||
        cog_field(vm, specials, SPECIAL_CONTEXT_CLASS).hash != COG_CONTEXT_CLASS) {
        cog_refuse(process, "its objects are not laid out as in a 64-bit Spur image.");
        return false;
    }
    process->class_name_slot = find_class_name_slot(vm, array_class);
    if (!process->class_name_slot) {
        cog_refuse(process, "Seam cannot find the names of its image's classes.");
    }
    return !process->is_refused;
}

void cog_check_walk(CogProcess *process, bool has_succeeded) {
    if (process->trial_walks == TRIAL_WALKS) {
        return;
    }
    process->trial_walks++;
    process->failed_walks += !has_succeeded;
    if (process->failed_walks > TRIAL_WALKS / 4 * 3) {
        cog_refuse(process, "its frames or its methods are not laid out as Seam expects.");
    }
}
