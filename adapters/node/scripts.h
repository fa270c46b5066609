/* A V8 script, and its lines. */
#pragma once

#include "heap.h"

enum { SCRIPT_SOURCE = 8, SCRIPT_NAME = 16, SCRIPT_LINE_OFFSET = 24 };

typedef struct V8Script {
    Tagged object;
    uint64_t key; /* for seam_recall */
} V8Script;

/* Returns false if `object` is no script, as for a builtin function. */
bool node_script_open(const Vm *vm, Tagged object, V8Script *script);

/*
 * The line of a position in its text, from 1, or a SEAM_TEXT_POSITION. Zero if the text cannot be
 * read.
 */
uint32_t node_script_line(const Vm *vm, const V8Script *script, uint32_t position);

static inline int32_t node_script_line_offset(const Vm *vm, const V8Script *script) {
    return node_integer(node_field(vm, script->object, SCRIPT_LINE_OFFSET));
}
