#include "thread_names.h"

#include "dicts.h"
#include "frames.h"

enum { THREAD_INTERPRETER = 16 };

/* Python makes up such a name for a thread that C has started. The kernel's says more. */
#define MADE_UP_PREFIX "Dummy-"

void python_name_thread_as(const Vm *vm, uintptr_t thread) {
    const uintptr_t string = python_attribute_find(vm, thread, "_name");
    char name[NAME_CAPACITY] = "";
    if (python_is_str(vm, string)) {
        python_str_copy(vm, string, name, sizeof name);
    }
    if (name[0] && strncmp(name, MADE_UP_PREFIX, strlen(MADE_UP_PREFIX)) != 0) {
        seam_thread_name(name);
    }
}

/* As `sys.modules["threading"]._active[threading.get_ident()]`. */
static uintptr_t find_thread(const Vm *vm, uintptr_t state) {
    const Layout *layout = &vm->python->layout;
    const uintptr_t interpreter = word_at(vm, state + THREAD_INTERPRETER);
    const uintptr_t active = python_global_find(vm, interpreter, "threading", "_active");
    return python_dict_find_number(vm, active, word_at(vm, state + layout->thread_id));
}

/* The oldest interpreter comes last. A newer one takes any thread that it runs on for its main. */
void python_name_thread(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    uintptr_t states[MAX_INTERPRETERS];
    const size_t count = python_find_states(vm, walk, states, COUNT(states));
    if (count > 0) {
        python_name_thread_as(vm, find_thread(vm, states[count - 1]));
    }
}
