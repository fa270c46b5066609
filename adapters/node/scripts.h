/* A V8 script's file, text and lines. */
#pragma once

#include "heap.h"

typedef struct V8Script {
    Tagged object;
    uint64_t key; /* for seam_recall */
} V8Script;

/* Returns false if `object` is no script, as for a builtin function. */
bool node_script_open(const Vm *vm, Tagged object, V8Script *script);

/* The line of a position in its text, from 1. Zero if the text cannot be read. */
uint32_t node_script_line(const Vm *vm, const V8Script *script, uint32_t position);

/* Writes its path or its title. Returns what SeamFunctionInfo.source is to be. */
SeamSource node_script_describe(const Vm *vm, const V8Script *script, char *file, size_t capacity);
