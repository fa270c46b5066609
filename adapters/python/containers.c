#include "containers.h"

enum { LIST_ITEMS = 24, SET_MASK = 32, SET_TABLE = 40 };

/* A set's entry is a key and its hash. No live key has this hash. */
enum { WORD = sizeof(uintptr_t), SET_ENTRY_SIZE = 2 * WORD, DELETED_HASH = -1 };

/* It ends a walk through memory that has been freed. */
enum { MAX_SLOTS = 1 << 22 };

Items python_items_open(const Vm *vm, uintptr_t object) {
    const uintptr_t type = field_of(vm, object, OBJECT_TYPE);
    const bool is_set = type == vm->python->set_type;
    const uintptr_t first = field_of(vm, object, is_set ? SET_TABLE : LIST_ITEMS);
    const size_t count = is_set                          ? field_of(vm, object, SET_MASK) + 1
                         : type == vm->python->list_type ? field_of(vm, object, OBJECT_LENGTH)
                                                         : 0;
    const size_t size = count <= MAX_SLOTS ? count * (is_set ? SET_ENTRY_SIZE : WORD) : 0;
    return (Items){vm, first, first + size, is_set};
}

uintptr_t python_items_next(Items *items) {
    const size_t size = items->is_set ? SET_ENTRY_SIZE : WORD;
    const SeamMemory *memory = items->vm->memory;
    uintptr_t entry[2] = {0};
    while (items->next < items->end && memory->read(memory, items->next, entry, size)) {
        items->next += size;
        if (entry[0] && entry[1] != (uintptr_t)DELETED_HASH) {
            return entry[0];
        }
    }
    return 0;
}
