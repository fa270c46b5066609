#include "recognize.h"

#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"
#include "layout.h"
#include "threads.h"

void hotspot_register(const JvmProcess *process, JvmRange module, bool is_known) {
    seam_code_mark(module.start, module.end, SEAM_LAYER_RUNTIME);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "HotSpot",
                                             .version = process->layout.version,
                                             .address = module.start,
                                             .language = HOTSPOT_ADAPTER_NAME,
                                             .capabilities = SEAM_FRAMES_ON_STACK});
    if (!is_known && process->layout.release > HOTSPOT_LAST_TRIED) {
        warn_of_native_stacks("JDK", process->layout.version,
                              "it has changed what Seam reads. Use JDK 25, or a newer Seam.");
    } else if (!is_known) {
        warn_of_unknown_version("JDK", process->layout.release ? process->layout.version : "",
                                "JDK " HOTSPOT_RELEASES);
    }
}

__attribute__((noinline)) static void try_to_start(const Vm *vm) {
    JvmProcess *process = vm->process;
    JvmTables tables;
    JvmReadiness readiness =
        hotspot_tables_open(&tables, vm) ? hotspot_layout_read(vm, &tables) : JVM_STARTING;
    /* The interpreter may have been half made. It is whole before there is a second Java thread. */
    if (readiness == JVM_READY) {
        readiness = hotspot_count_threads(vm) > 1 ? hotspot_layout_read(vm, &tables) : JVM_STARTING;
    }
    if (readiness == JVM_STARTING) {
        return;
    }
    process->is_ready = readiness == JVM_READY;
    hotspot_register(process, process->module, process->is_ready);
    process->module = (JvmRange){0};
    const uintptr_t has_whole_maps = hotspot_tables_flag(&tables, "DebugNonSafepoints").value;
    if (process->is_ready && !hotspot_get(vm, has_whole_maps, (JvmField){.size = 1})) {
        seam_warn("This JVM maps its compiled code only at calls and safepoints, so time in an "
                  "inlined method or a loop may go to a line or a method near it. For exact ones, "
                  "start it with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.");
    }
}

bool hotspot_is_ready(const Vm *vm) {
    if (vm->process->module.start) {
        try_to_start(vm);
    }
    return vm->process->is_ready;
}

/* In the program, the hook reads the layout. */
bool hotspot_recognize(const SeamModule *module, void *context) {
    JvmProcess *process = context;
    if (!module_address(module, "gHotSpotVMStructs") || !hotspot_tables_find(process, module)) {
        return false;
    }
    if (!module_is_local(module)) {
        process->module = (JvmRange){module->start, module->end};
        hotspot_is_ready(&(Vm){module->memory, process});
    }
    return true;
}
