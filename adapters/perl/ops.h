/*
 * Finds lines and offsets in a tree of ops. An op's offset is its place among the function's ops,
 * with each op after its operands, which is mostly the order in which they run.
 */
#pragma once

#include "contexts.h"

typedef struct Extent {
    uintptr_t first_statement; /* or zero */
    uint32_t first_line;
    uint32_t last_line; /* zero if the tree is too large to tell */
    uint32_t size;
    uint32_t shape; /* a hash of the ops' types, which tells apart two subs on one line */
} Extent;

Extent perl_tree_extent(const Vm *vm, uintptr_t root);

/* `root` is zero for code that is no sub. The function's ops are listed for `seam annotate`. */
SeamPosition perl_locate(const Vm *vm, SeamFunction function, uintptr_t root, const Site *site);

/* Copies an op's entry in the table of names or of descriptions. */
static inline void op_text(const Vm *vm, uintptr_t table, unsigned type, char *to, size_t size) {
    read_string(vm->memory, type < vm->perl->layout.op_count ? item_at(vm, table, type) : 0, to,
                size);
}
