/*
 * Recognizes HotSpot. Its tables are empty when it is loaded, so the adapter waits for the first
 * thread that it starts once it has an interpreter, which is before any Java runs.
 */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "adapter.h"
#include "agent.h"
#include "code.h"
#include "counters.h"
#include "events.h"
#include "kit/warnings.h"
#include "layout.h"

static SeamModule libjvm;
static JvmReadiness readiness;

/*
 * Without this flag compiled code is described only at calls and safepoints, and a loop's time all
 * goes to its last line. It does not change the code. A value that the user has given is kept.
 */
static void ask_for_whole_maps(const JvmTables *tables) {
    enum { ORIGIN_MASK = 15 };
    const SeamMemory *memory = &own_memory;
    const JvmField name = jvm_tables_field(tables, "JVMFlag", "_name");
    const JvmField address = jvm_tables_field(tables, "JVMFlag", "_addr");
    const JvmField origin = jvm_tables_field(tables, "JVMFlag", "_flags");
    const size_t size = jvm_tables_size(tables, "JVMFlag");
    size_t left = jvm_get(memory, 0, jvm_tables_field(tables, "JVMFlag", "numFlags"));
    for (uintptr_t flag = jvm_get(memory, 0, jvm_tables_field(tables, "JVMFlag", "flags"));
         left > 0; left--, flag += size) {
        const char *text = (const char *)jvm_get(memory, flag, name);
        bool *value = (bool *)jvm_get(memory, flag, address);
        if (text && value && strcmp(text, "DebugNonSafepoints") == 0 &&
            !(jvm_get(memory, flag, origin) & ORIGIN_MASK)) {
            *value = true;
        }
    }
}

static void warn_of_unknown_release(void) {
    warn_of_unknown_version("JDK", jvm_layout.release ? jvm_layout.version : "",
                            "JDK " HOTSPOT_ADAPTER_RELEASES);
}

static void prepare(const JvmTables *tables) {
    void *room = mmap(NULL, jvm_code_room_wanted(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    jvm_code_use_room(room == MAP_FAILED ? NULL : room);
    ask_for_whole_maps(tables);
    jvm_counters_open(tables);
    jvm_events_listen(&libjvm);
    jvm_agent_allow();
}

static void try_to_start(void) {
    JvmTables tables;
    readiness = jvm_tables_open(&tables, &libjvm) ? jvm_layout_read(&tables) : JVM_UNKNOWN;
    if (readiness == JVM_STARTING) {
        return;
    }
    const bool is_ready = readiness == JVM_READY;
    if (is_ready) {
        prepare(&tables);
    } else {
        warn_of_unknown_release();
    }
    seam_code_mark(libjvm.start, libjvm.end, SEAM_LAYER_RUNTIME);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .walk = is_ready ? hotspot_walk : NULL,
                                             .unwind = is_ready ? hotspot_unwind : NULL,
                                             .name = "HotSpot",
                                             .version = jvm_layout.version,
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

void hotspot_adapter_attach(const SeamModule *module) {
    if (seam_module_symbol(module, "JLI_Launch")) {
        jvm_agent_join_launcher(module);
    } else if (seam_module_symbol(module, "gHotSpotVMStructs") && !libjvm.start) {
        void *original = NULL;
        libjvm = (SeamModule){.size = sizeof libjvm, .start = module->start, .end = module->end};
        if (!seam_module_redirect(module, "pthread_create", (void *)create_thread, &original)) {
            warn_of_unknown_release();
        }
        if (seam_wants_allocations()) {
            seam_warn("Java's objects are not counted, only the JVM's calls to malloc. For the "
                      "objects, use Java Flight Recorder.");
        }
    }
}
