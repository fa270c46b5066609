#include "collections.h"

#include "hooked.h"
#include "kit/measures.h"
#include "objects.h"

static GclHook *programs_before;
static GclHook *programs_after;
static int64_t start_time;

static uintptr_t value_of(uintptr_t variable) {
    return *(const uintptr_t *)variable;
}

void gcl_measure_heap(void) {
    const uintptr_t next = value_of(gcl_hooked->image.relocatable_next);
    const uintptr_t middle = value_of(gcl_hooked->image.relocatable_end);
    const uintptr_t half = next >= middle ? middle : value_of(gcl_hooked->image.relocatable_start);
    const uintptr_t pages =
        value_of(gcl_hooked->image.heap_end) - value_of(gcl_hooked->image.heap_start);
    measure_gauge("heap bytes", (int64_t)(pages + next - half));
}

/* Every collection marks the whole heap and sweeps the cells. Two kinds do more. */
static const char *name_collection(GclType type) {
    if (type == GCL_CONTIGUOUS) {
        return "contiguous collection";
    }
    return type == GCL_RELOCATABLE ? "relocatable collection" : "cell collection";
}

static int after_collection(void) {
    const GclType type = *(const GclType *)gcl_hooked->image.collected_type;
    gcl_hooked->epoch += type == GCL_CONTIGUOUS;
    measure_collection(name_collection(type), start_time);
    gcl_measure_heap();
    return programs_after ? programs_after() : 0;
}

/* An image is never written without a collection that says so, and the process then ends. */
static int before_collection(void) {
    if (*(const int *)gcl_hooked->image.is_saving) {
        *(GclHook **)gcl_hooked->image.before_collection = programs_before;
        *(GclHook **)gcl_hooked->image.after_collection = programs_after;
    }
    gcl_finish_naming(); /* while the code that waits for its name is still there */
    gcl_measure_heap();
    start_time = seam_now();
    return programs_before ? programs_before() : 0;
}

void gcl_collections_watch(void) {
    GclHook **before = (GclHook **)gcl_hooked->image.before_collection;
    GclHook **after = (GclHook **)gcl_hooked->image.after_collection;
    programs_before = *before;
    programs_after = *after;
    *before = before_collection;
    *after = after_collection;
    gcl_measure_heap();
}
