/*
 * The code cache. When it is full it drops the functions that have gone cold, and slides the rest.
 */
#include <string.h>
#include <sys/mman.h>

#include "vm.h"

void cache_create(Machine *machine, size_t capacity) {
    void *bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        fail(machine, 0, "cannot make a code cache of that size");
    }
    machine->cache = (CodeCache){.bytes = bytes, .capacity = capacity};
    seam_fact("code cache bytes", capacity);
}

/* The function whose code comes first from `address` on, or NULL. */
static Function *find_next(Machine *machine, const uint8_t *address) {
    Function *next = NULL;
    for (int i = 0; i < machine->function_count; i++) {
        Function *function = &machine->functions[i];
        if (function->machine_code && function->machine_code >= address &&
            (!next || function->machine_code < next->machine_code)) {
            next = function;
        }
    }
    return next;
}

static void compact(Machine *machine) {
    SEAM_PHASE("code compaction", SEAM_LAYER_COMPILER);
    uint8_t *end = machine->cache.bytes;
    for (Function *function = NULL; (function = find_next(machine, end));) {
        if (function->activations == 0 && function->recent_calls == 0) {
            seam_code_unload((uintptr_t)function->machine_code);
            function->machine_code = NULL;
            continue;
        }
        if (function->activations == 0 && function->machine_code != end) {
            seam_code_move((uintptr_t)function->machine_code, (uintptr_t)end);
            function->machine_code =
                memmove(end, function->machine_code, function->machine_code_size);
        }
        function->recent_calls = 0;
        end = function->machine_code + function->machine_code_size;
    }
    machine->cache.used = (size_t)(end - machine->cache.bytes);
}

bool cache_allocate(Machine *machine, Function *function, size_t size) {
    CodeCache *cache = &machine->cache;
    if (size > cache->capacity - cache->used) {
        compact(machine);
    }
    if (size > cache->capacity - cache->used) {
        return false;
    }
    function->machine_code = cache->bytes + cache->used;
    function->machine_code_size = size;
    cache->used += size;
    return true;
}
