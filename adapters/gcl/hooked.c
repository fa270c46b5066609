#include "hooked.h"

#include "naming.h"
#include "walk.h"

GclProcess *gcl_hooked;

static void name_all(SeamWalk *walk, void *context) {
    const Vm vm = {walk->memory, context};
    if (gcl_try_lock(&vm.process->tables)) {
        gcl_name_all(&vm);
        gcl_unlock(&vm.process->tables);
    }
}

void gcl_finish_naming(void) {
    seam_walk_here(name_all, gcl_hooked);
}
