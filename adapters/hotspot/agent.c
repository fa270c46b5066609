#include "agent.h"

#include <dlfcn.h>
#include <jvmti.h>
#include <string.h>

#include "allocations.h"
#include "code.h"
#include "counters.h"
#include "folders.h"
#include "kit/measures.h"
#include "kit/memory.h"

typedef jint JNICALL CreateVm(JavaVM **vm, void **environment, void *arguments);

static CreateVm *create_real_vm;
static const Vm *hooked; /* NULL unless the adapter can read it */
static bool has_launcher;
static int64_t pause_start;

/* These two run with the world stopped, and may not call into the VM. */
static void JNICALL begin_pause(jvmtiEnv *jvmti) {
    (void)jvmti;
    hotspot_counters_measure_memory();
    pause_start = seam_now();
}

static void JNICALL end_pause(jvmtiEnv *jvmti) {
    (void)jvmti;
    if (pause_start) {
        measure_collection(hotspot_counters_name_pause(), pause_start);
    }
    hotspot_counters_measure_memory();
}

static void JNICALL end_vm(jvmtiEnv *jvmti, JNIEnv *jni) {
    (void)jvmti;
    (void)jni;
    hotspot_counters_measure_memory();
}

static void JNICALL name_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint length) {
    (void)jvmti;
    JvmBlob blob;
    if (hotspot_blob_find(hooked, (uintptr_t)start, &blob) &&
        hotspot_code_is_stub_group(hooked, &blob) && strcmp(name, (const char *)blob.name) != 0) {
        seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                       .start = (uintptr_t)start,
                                       .length = length,
                                       .name = name,
                                       .tier = "stub",
                                       .flags = SEAM_CODE_LATE});
    }
}

static void use_property(jvmtiEnv *jvmti, const char *name, void (*use)(char *value)) {
    char *value = NULL;
    if ((*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE) {
        use(value);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)value);
    }
}

static bool start_agent(JavaVM *vm) {
    static const jvmtiEvent events[] = {JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                        JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_VM_DEATH,
                                        JVMTI_EVENT_DYNAMIC_CODE_GENERATED};
    const jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    const jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = begin_pause,
                                           .GarbageCollectionFinish = end_pause,
                                           .VMDeath = end_vm,
                                           .DynamicCodeGenerated = name_stub};
    jvmtiEnv *jvmti = NULL;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK ||
        (*jvmti)->AddCapabilities(jvmti, &capabilities) != JVMTI_ERROR_NONE ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
        return false;
    }
    use_property(jvmti, "sun.java.command", hotspot_folders_of_command);
    use_property(jvmti, "java.class.path", hotspot_folders_of_class_path);
    hotspot_counters_start();
    for (size_t i = 0; i < COUNT(events); i++) {
        if ((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL) !=
            JVMTI_ERROR_NONE) {
            return false;
        }
    }
    hooked->process->are_stub_groups_left = true;
    return (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED) == JVMTI_ERROR_NONE;
}

static jint JNICALL create_vm(JavaVM **vm, void **environment, void *arguments) {
    const jint result = create_real_vm(vm, environment, arguments);
    if (result == JNI_OK) {
        seam_thread_name("main"); /* the one thread whose name the VM keeps from the kernel */
    }
    if (result == JNI_OK && hooked && !start_agent(*vm)) {
        seam_warn("This JVM refused Seam's JVMTI agent, so its collections were not timed.");
    }
    if (result == JNI_OK && seam_wants_allocations()) {
        hooked ? hotspot_allocations_start(*vm) : hotspot_allocations_warn();
    }
    return result;
}

static void *find_symbol(void *library, const char *name) {
    void *symbol = dlsym(library, name);
    if (symbol && strcmp(name, "JNI_CreateJavaVM") == 0) {
        create_real_vm = (CreateVm *)symbol;
        return (void *)create_vm;
    }
    return symbol;
}

void hotspot_agent_join_launcher(const SeamModule *launcher) {
    void *original = NULL;
    has_launcher = seam_module_redirect(launcher, "dlsym", (void *)find_symbol, &original);
}

bool hotspot_agent_has_launcher(void) {
    return has_launcher;
}

void hotspot_agent_allow(const Vm *vm) {
    hooked = vm;
}
