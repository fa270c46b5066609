#include "allocations.h"

#include <jvmti.h>
#include <seam/adapter.h>
#include <stdatomic.h>

/* A sample costs the VM far more than it costs malloc's wrapper, so they are never closer. */
enum { FINEST_INTERVAL = 64 << 10, COARSEST_INTERVAL = 1 << 30 };

/* Objects move, so each gets a tag. As an address, that lies where no block of malloc's can. */
#define FIRST_TAG (INT64_C(1) << 62)
enum { TAG_STEP = 16 };

static _Atomic jlong next_tag = FIRST_TAG;
static _Atomic size_t interval = FINEST_INTERVAL;

/* The VM draws the distance to a thread's next sample before it reports this one. */
static _Thread_local size_t drawn_interval __attribute__((tls_model("initial-exec")));

static void JNICALL note_object(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                                jclass class, jlong size) {
    (void)jni, (void)thread, (void)class;
    const size_t current = interval;
    const jlong tag = atomic_fetch_add(&next_tag, TAG_STEP);
    seam_allocator_enter(); /* the VM's table of tags is not the program's memory */
    (*jvmti)->SetTag(jvmti, object, tag);
    seam_allocator_leave(NULL, 0);
    const size_t wanted = seam_allocation_sampled((const void *)tag, (size_t)size,
                                                  drawn_interval ? drawn_interval : current);
    drawn_interval = current;
    const size_t next = wanted < FINEST_INTERVAL     ? FINEST_INTERVAL
                        : wanted < COARSEST_INTERVAL ? wanted
                                                     : COARSEST_INTERVAL;
    if (next != current) {
        interval = next;
        (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)next);
    }
}

static void JNICALL note_free(jvmtiEnv *jvmti, jlong tag) {
    (void)jvmti;
    seam_freed((const void *)tag);
}

/* From JDK 11 on, JVMTI has the JDK's version. */
static void warn_of_bias(jvmtiEnv *jvmti) {
    enum { BIASED_RELEASE = 11 };
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    if ((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR == BIASED_RELEASE) {
        seam_warn("JDK 11 samples large objects too often, so arrays of tens of kilobytes may have "
                  "a third more bytes than they took. Use JDK 17 or later for true shares.");
    }
}

/* It has an environment of its own, so that a refusal costs nothing else. */
void hotspot_allocations_start(JavaVM *vm) {
    const jvmtiCapabilities capabilities = {.can_generate_sampled_object_alloc_events = 1,
                                            .can_tag_objects = 1,
                                            .can_generate_object_free_events = 1};
    const jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = note_object,
                                           .ObjectFree = note_free};
    jvmtiEnv *jvmti = NULL;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK ||
        (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
        (*jvmti)->SetHeapSamplingInterval(jvmti, FINEST_INTERVAL) ||
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL) ||
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                           NULL)) {
        seam_warn(
            "This JVM would not sample its allocations for Seam, so --alloc misses its objects. "
            "Only one agent at a time can have them: run it without the other.");
    } else {
        warn_of_bias(jvmti);
    }
}

void hotspot_allocations_warn(void) {
    seam_warn(
        "Java's objects are not counted, only the JVM's calls to malloc. For the objects, use "
        "Java Flight Recorder.");
}
