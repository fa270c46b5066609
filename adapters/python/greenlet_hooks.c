/*
 * The extension gets each greenlet's C++ object from PyObject_Malloc, and little else. Its callers
 * hold the GIL, which so guards the table too. A free-threaded Python is not watched.
 */
#include "greenlet_hooks.h"

#include <pthread.h>

#include "api.h"

enum { FIRST_SLOT_COUNT = 256 };

static Python *watched;
static size_t used;

static GreenletSlot *slot_at(size_t index) {
    return (GreenletSlot *)watched->greenlet_slots + index % watched->greenlet_slot_count;
}

/* The index of its slot, or of the free one in which it would go. */
static size_t find_slot(uintptr_t object) {
    size_t index = seam_key_add(0, object) % watched->greenlet_slot_count;
    while (slot_at(index)->object && slot_at(index)->object != object) {
        index++;
    }
    return index;
}

static bool grow(void) {
    const GreenletSlot *old = (const GreenletSlot *)watched->greenlet_slots;
    const size_t old_count = watched->greenlet_slot_count;
    const size_t count = old_count ? 2 * old_count : FIRST_SLOT_COUNT;
    const void *slots = seam_reserve(count * sizeof *old);
    if (!slots) {
        return false;
    }
    watched->greenlet_slots = (uintptr_t)slots;
    watched->greenlet_slot_count = count;
    for (size_t i = 0; i < old_count; i++) {
        *slot_at(find_slot(old[i].object)) = old[i];
    }
    return true;
}

static void *allocate(size_t size) {
    void *object = python_api.PyObject_Malloc(size);
    if (object && (2 * used < watched->greenlet_slot_count || grow())) {
        GreenletSlot *slot = slot_at(find_slot((uintptr_t)object));
        used += !slot->object;
        *slot = (GreenletSlot){(uintptr_t)object, (uintptr_t)pthread_self()};
    }
    return object;
}

/* Those after it may have been displaced by it, and so go in again. */
static void take_out(size_t index) {
    used--;
    for (slot_at(index)->object = 0; slot_at(++index)->object;) {
        const GreenletSlot moved = *slot_at(index);
        slot_at(index)->object = 0;
        *slot_at(find_slot(moved.object)) = moved;
    }
}

static void release(void *object) {
    const size_t index = used ? find_slot((uintptr_t)object) : 0;
    if (used && slot_at(index)->object) {
        take_out(index);
    }
    python_api.PyObject_Free(object);
}

void python_watch_greenlets(const SeamModule *extension, Python *python) {
    void *unused;
    watched = python;
    if (!python->layout.header_growth && python_api.PyObject_Malloc && python_api.PyObject_Free &&
        seam_module_redirect(extension, "PyObject_Free", (void *)release, &unused)) {
        seam_module_redirect(extension, "PyObject_Malloc", (void *)allocate, &unused);
    }
}
