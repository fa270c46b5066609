/* Allocation, and Cheney's copying collector. */
#include <stdlib.h>

#include "vm.h"

enum { FIRST_CAPACITY = 1 << 16 };

/*
 * The head of a pair that has been copied, whose tail then says where to. No pair has this index.
 */
static const Value moved = UINT64_MAX;

static Value move(const Heap *from, Heap *to, Value value) {
    if (!value_is_pair(value)) {
        return value;
    }
    Pair *pair = value_pair(from, value);
    if (pair->head != moved) {
        to->pairs[to->count] = *pair;
        *pair = (Pair){moved, value_of_pair(to->count++)};
    }
    return pair->tail;
}

static void resize(Machine *machine, Heap *heap, size_t capacity) {
    Pair *pairs = realloc(heap->pairs, capacity * sizeof(Pair));
    if (!pairs) {
        fail(machine, 0, "out of memory");
    }
    heap->pairs = pairs;
    heap->capacity = capacity;
    seam_fact("heap bytes", capacity * sizeof(Pair));
}

static void collect(Machine *machine) {
    SEAM_PHASE("collect", SEAM_LAYER_GC);
    const Heap from = machine->heap;
    Heap to = {0};
    resize(machine, &to, from.capacity);
    for (Value *root = machine->stack; root < machine->top; root++) {
        *root = move(&from, &to, *root);
    }
    for (size_t index = 0; index < to.count; index++) {
        to.pairs[index].head = move(&from, &to, to.pairs[index].head);
        to.pairs[index].tail = move(&from, &to, to.pairs[index].tail);
    }
    free(from.pairs);
    /* Keeping half of it free bounds the copying that each new pair pays for. */
    if (to.count > to.capacity / 2) {
        resize(machine, &to, 2 * to.capacity);
    }
    machine->heap = to;
}

void heap_make_pair(Machine *machine) {
    Heap *heap = &machine->heap;
    if (!heap->pairs) {
        resize(machine, heap, FIRST_CAPACITY);
    } else if (heap->count == heap->capacity) {
        collect(machine);
    }
    seam_volume(sizeof(Pair));
    machine->top--;
    heap->pairs[heap->count] = (Pair){machine->top[-1], machine->top[0]};
    machine->top[-1] = value_of_pair(heap->count++);
}
