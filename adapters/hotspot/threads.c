#include "threads.h"

#include "kit/cache.h"
#include "objects.h"

size_t hotspot_count_threads(const Vm *vm) {
    const uintptr_t list = hotspot_get(vm, 0, layout_of(vm)->thread.list);
    return list ? hotspot_get(vm, list, layout_of(vm)->thread.count) : 0;
}

static uintptr_t thread_at(const Vm *vm, uintptr_t list, size_t index, int id) {
    const JvmLayout *layout = layout_of(vm);
    const uintptr_t thread =
        hotspot_word(vm, hotspot_get(vm, list, layout->thread.items), (intptr_t)index);
    const uintptr_t os_thread = hotspot_get(vm, thread, layout->thread.os_thread);
    return (int)hotspot_get(vm, os_thread, layout->thread.id) == id ? thread : 0;
}

/* Java's code has its thread in r15. From outside, that register may not be known. */
uintptr_t hotspot_thread_find(const Vm *vm, const SeamWalk *walk, size_t frame) {
    enum { MOST_THREADS = 1 << 16 };
    if (!walk->thread) {
        return seam_walk_register(walk, frame, JVM_R15);
    }
    const uintptr_t list = hotspot_get(vm, 0, layout_of(vm)->thread.list);
    const size_t count = hotspot_count_threads(vm);
    const uint64_t key = KEY(layout_of(vm)->thread.list.offset, (uint64_t)walk->thread);
    const size_t last_index = seam_recall(key);
    for (size_t i = 0; i < count && i < MOST_THREADS; i++) {
        const size_t index = (last_index + i) % count;
        const uintptr_t thread = thread_at(vm, list, index, walk->thread);
        if (thread) {
            seam_remember(key, index);
            return thread;
        }
    }
    return 0;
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
    if (name.length > 0) {
        seam_thread_name(name.letters);
    }
}
