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
#include "layout.h"
#include "recognize.h"
#include "thread_names.h"

static Vm hooked;
static JvmRange libjvm;
static JvmReadiness readiness;

/*
 * Without this flag compiled code is described only at calls and safepoints, and a loop's time all
 * goes to its last line. It does not change the code. A value that the user has given is kept.
 */
static void ask_for_whole_maps(const JvmTables *tables) {
    const JvmFlag flag = hotspot_tables_flag(tables, "DebugNonSafepoints");
    if (flag.value && flag.is_default) {
        *(bool *)flag.value = true;
    }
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
        hotspot_tables_open(&tables, &hooked) ? hotspot_layout_read(&hooked, &tables) : JVM_UNKNOWN;
    if (readiness == JVM_READY) {
        prepare(&tables);
    }
    if (readiness != JVM_STARTING) {
        hotspot_register(hooked.process, libjvm, readiness == JVM_READY);
    }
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
        libjvm = (JvmRange){module->start, module->end};
        if (!seam_module_redirect(module, "pthread_create", (void *)create_thread, &original)) {
            hotspot_register(context, libjvm, false);
        }
        hotspot_events_listen(module);
        hotspot_thread_names_listen(module);
        if (seam_wants_allocations() && !hotspot_agent_has_launcher()) {
            hotspot_allocations_warn();
        }
    }
}
