/* Sorts libjvm's functions into layers. A layer covers all that a function calls. */
#include "language.h"

#include "kit/patterns.h"

static const char *const collector[] = {
    /* Its threads */
    "ConcurrentGCThread::run*", "GangWorker::*", "GCTaskThread::run*", "WorkerThread::run*",
    /* Its pauses, on the VM's thread, and the Java thread that waits for one */
    "VM_GC_*", "VM_CollectFor*", "VM_GenCollect*", "VM_Serial*", "VM_Parallel*", "VM_G1*", "VM_Z*",
    "VM_X*", "VM_Shenandoah*",
    /* The work that its barriers give to Java threads */
    "G1BarrierSetRuntime::*", "ZBarrierSetRuntime::*", "XBarrierSetRuntime::*",
    "ShenandoahRuntime::*", "ZStoreBarrierBuffer::*", "?StackWatermark::*",
    "ShenandoahStackWatermark::*", "*BarrierSetNMethod::nmethod_entry_barrier", NULL};

static const char *const compiler[] = {"CompileBroker::compiler_thread_loop*",
                                       "CompileBroker::compile_method*", "NMethodSweeper::sweep*",
                                       "AdapterHandlerLibrary::create_native_wrapper*", NULL};

/* These stay in stacks, to tell apart compilers, the collector's tasks and the VM's services. */
static const char *const landmarks[] = {"Compiler::compile_method",
                                        "C2Compiler::compile_method",
                                        "JVMCICompiler::compile_method",
                                        "VM_*::doit",
                                        "*Task::work",
                                        "*::run_service",
                                        "JVM_[A-Z]*",
                                        "Deoptimization::uncommon_trap",
                                        NULL};

static void classify(const char *function, SeamRole *role) {
    role->is_builtin = matches_any(landmarks, function);
    if (matches_any(collector, function)) {
        role->layer = SEAM_LAYER_GC;
    } else if (matches_any(compiler, function)) {
        role->layer = SEAM_LAYER_COMPILER;
    }
}

const SeamLanguage hotspot_language = {
    .size = sizeof(SeamLanguage),
    .name = HOTSPOT_ADAPTER_NAME,
    .title = "Java",
    .classify = classify,
    .commands = (const char *const[]){"java", NULL},
    /* Without its archive of classes, the VM spends a good part of its start in Java. */
    .trial = (const char *const[]){"-Xshare:off", "--list-modules", NULL},
    .advice = "Install a JDK (on Debian and Ubuntu: apt install default-jdk-headless).",
};
