/* What the files of the merger share: one profile's ids, and what they become in the sum. */
#pragma once

#include "model/merge.h"

typedef struct Addition {
    Merger *merger;
    Profile *sum;
    const Profile *profile;
    StringId *strings; /* each is by the profile's own id */
    ModuleId *modules;
    FunctionId *functions;
    CodeId *codes;
    LocationId *locations;
    StackId *stacks;
    ThreadId *threads;
} Addition;

/* Adds the rows that others refer to by id. */
Addition addition_begin(Merger *merger, const Profile *profile);
void addition_free(Addition *addition);

/* Source lines, bytecode and machine code. Where profiles disagree, the first wins. */
void addition_add_listings(const Addition *addition);
void merger_sort_listings(Profile *sum);

/* Whether a row is not yet in `table`, which stands for one of the sum's. It notes the row. */
bool merger_is_new(Merger *merger, const void *table, const void *row, size_t size);

/* Adds a row unless the table has one that starts with the same `key_size` bytes. */
#define ADD_IF_NEW(addition, table, row, key_size)                        \
    do {                                                                  \
        if (merger_is_new((addition)->merger, table, &(row), key_size)) { \
            ARRAY_PUSH(table, row);                                       \
        }                                                                 \
    } while (0)
