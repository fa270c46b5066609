/* The tables that the threads of a Firefox profile share. Their rows are numbered from 0. */
#pragma once

#include "analysis/frames.h"
#include "export/columns.h"

/*
 * Firefox Profiler greys a function whose frames differ in category. So the category is the
 * function's layer, and the subcategory is the layer that the time was in, plus one.
 */
typedef struct FirefoxTables {
    const Selection *selection;
    const Frames *shown; /* by location */
    uint32_t *rows;      /* by shown frame: its row of `stacks`, plus one */
    Interner strings;
    Interner stacks;
    Interner frames;
    Interner functions;
    Interner files;
    Interner modules;
} FirefoxTables;

void firefox_tables_init(FirefoxTables *tables, const Selection *selection, const Frames *shown);

int64_t firefox_add_string(FirefoxTables *tables, const char *text);
int64_t firefox_add_stack(FirefoxTables *tables, StackId stack);

/* Writes "shared" and "libs", and frees the tables. */
void firefox_tables_write(FirefoxTables *tables, yajl_gen json);
