#include "threads.h"

#include <string.h>

#include "kit/cache.h"
#include "objects.h"

enum { MOST_THREADS = 1 << 16 };

size_t hotspot_count_threads(const Vm *vm) {
    const uintptr_t list = hotspot_get(vm, 0, layout_of(vm)->thread.list);
    return hotspot_get(vm, list, list ? layout_of(vm)->thread.count : layout_of(vm)->thread.total);
}

static bool has_id(const Vm *vm, uintptr_t thread, int id) {
    const uintptr_t os_thread = hotspot_get(vm, thread, layout_of(vm)->thread.os_thread);
    return (int)hotspot_get(vm, os_thread, layout_of(vm)->thread.id) == id;
}

static uintptr_t search_links(const Vm *vm, int id) {
    uintptr_t thread = hotspot_get(vm, 0, layout_of(vm)->thread.first);
    for (size_t i = 0; thread && !has_id(vm, thread, id); i++) {
        thread = i < MOST_THREADS ? hotspot_get(vm, thread, layout_of(vm)->thread.next) : 0;
    }
    return thread;
}

static uintptr_t search_array(const Vm *vm, uintptr_t list, int id) {
    const uintptr_t items = hotspot_get(vm, list, layout_of(vm)->thread.items);
    const size_t count = hotspot_count_threads(vm);
    const uint64_t key = KEY(layout_of(vm)->thread.list.offset, (uint64_t)id);
    const size_t last_index = seam_recall(key);
    for (size_t i = 0; i < count && i < MOST_THREADS; i++) {
        const size_t index = (last_index + i) % count;
        const uintptr_t thread = hotspot_word(vm, items, (intptr_t)index);
        if (has_id(vm, thread, id)) {
            seam_remember(key, index);
            return thread;
        }
    }
    return 0;
}

/* Java's code has its thread in r15. From outside, that register may not be known. */
uintptr_t hotspot_thread_find(const Vm *vm, const SeamWalk *walk, size_t frame) {
    if (!walk->thread) {
        return seam_walk_register(walk, frame, JVM_R15);
    }
    const uintptr_t list = hotspot_get(vm, 0, layout_of(vm)->thread.list);
    return list ? search_array(vm, list, walk->thread) : search_links(vm, walk->thread);
}

void hotspot_add_thread_name(StringBuffer *name, const Vm *vm, uintptr_t object) {
    const uintptr_t class = read_word(vm->memory, layout_of(vm)->class.thread);
    hotspot_add_string(name, vm, hotspot_field_object(vm, object, class, "name"));
}

void hotspot_name_thread(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    StringBuffer name = {0};
    if (vm->process->is_ready && walk->thread && !walk->thread_pointer) {
        const uintptr_t thread = hotspot_thread_find(vm, walk, 0);
        hotspot_add_thread_name(&name, vm,
                                hotspot_handle_object(vm, thread, layout_of(vm)->thread.object));
    }
    /* The launcher attaches the main thread again under this name, once `main` has returned. */
    if (name.length > 0 && strcmp(name.letters, "DestroyJavaVM") != 0) {
        seam_thread_name(name.letters);
    }
}
