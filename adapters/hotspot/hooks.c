/*
 * HotSpot's tables are empty when it is loaded, so the adapter waits for the first
 * thread that it starts once it has an interpreter, which is before any Java runs.
 */
#include <pthread.h>
#include <string.h>

#include "agent.h"
#include "allocations.h"
#include "counters.h"
#include "events.h"
#include "hooks.h"
#include "kit/warnings.h"
#include "language.h"
#include "layout.h"
#include "thread_names.h"

static Vm hooked;
static SeamModule libjvm;
static JvmReadiness readiness;

/*
 * Without this flag compiled code is described only at calls and safepoints, and a loop's time all
 * goes to its last line. It does not change the code. A value that the user has given is kept.
 */
static void ask_for_whole_maps(const JvmTables *tables) {
    enum { ORIGIN_MASK = 15 };
    const Vm *vm = &hooked;
    const JvmField name = hotspot_tables_field(tables, "JVMFlag", "_name");
    const JvmField address = hotspot_tables_field(tables, "JVMFlag", "_addr");
    const JvmField origin = hotspot_tables_field(tables, "JVMFlag", "_flags");
    const size_t size = hotspot_tables_size(tables, "JVMFlag");
    size_t left = hotspot_get(vm, 0, hotspot_tables_field(tables, "JVMFlag", "numFlags"));
    for (uintptr_t flag = hotspot_get(vm, 0, hotspot_tables_field(tables, "JVMFlag", "flags"));
         left > 0; left--, flag += size) {
        const char *text = (const char *)hotspot_get(vm, flag, name);
        bool *value = (bool *)hotspot_get(vm, flag, address);
        if (text && value && strcmp(text, "DebugNonSafepoints") == 0 &&
            !(hotspot_get(vm, flag, origin) & ORIGIN_MASK)) {
            *value = true;
        }
    }
}

static void warn_of_unknown_release(void) {
    warn_of_unknown_version("JDK",
                            hooked.process->layout.release ? hooked.process->layout.version : "",
                            "JDK " HOTSPOT_RELEASES);
}

static void prepare(const JvmTables *tables) {
    ask_for_whole_maps(tables);
    hotspot_counters_open(&hooked, tables);
    hotspot_agent_allow(&hooked);
    hooked.process->is_ready = true;
}

static void try_to_start(void) {
    JvmTables tables;
    readiness =
        hotspot_tables_open(&tables, &libjvm) ? hotspot_layout_read(&hooked, &tables) : JVM_UNKNOWN;
    if (readiness == JVM_STARTING) {
        return;
    }
    if (readiness == JVM_READY) {
        prepare(&tables);
    } else {
        warn_of_unknown_release();
    }
    seam_code_mark(libjvm.start, libjvm.end, SEAM_LAYER_RUNTIME);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),

                                             .name = "HotSpot",
                                             .version = hooked.process->layout.version,
                                             .address = libjvm.start,
                                             .language = HOTSPOT_ADAPTER_NAME});
}

/* Until the VM is ready, only the thread that creates it starts others. */
static int create_thread(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                         void *argument) {
    if (readiness == JVM_STARTING) {
        try_to_start();
    }
    return pthread_create(id, attributes, routine, argument);
}

void hotspot_hook(const SeamModule *module, void *context) {
    if (seam_module_symbol(module, "JLI_Launch")) {
        hotspot_agent_join_launcher(module);
    } else if (seam_module_symbol(module, "gHotSpotVMStructs") && !libjvm.start) {
        void *original = NULL;
        hooked = (Vm){&own_memory, context};
        libjvm = (SeamModule){.size = sizeof libjvm, .start = module->start, .end = module->end};
        if (!seam_module_redirect(module, "pthread_create", (void *)create_thread, &original)) {
            warn_of_unknown_release();
        }
        hotspot_events_listen(module);
        hotspot_thread_names_listen(module);
        if (seam_wants_allocations() && !hotspot_agent_has_launcher()) {
            hotspot_allocations_warn();
        }
    }
}
