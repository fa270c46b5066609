/* What the screen shows of a profile: rows of text and numbers, which outlast that profile. */
#pragma once

#include "model/profile.h"

/* The first three are also the columns of numbers. */
typedef enum Order { BY_NOW, BY_SELF, BY_TOTAL, BY_NAME, ORDER_COUNT } Order;

typedef enum RowKind { ROW_COST, ROW_SOURCE, ROW_HEADING } RowKind;

/* The strings are raw, and never NULL. */
typedef struct Row {
    RowKind kind;
    const char *key;      /* the same in every profile */
    const char *function; /* the key of the function that it opens, or empty */
    const char *name;
    const char *place;
    const char *text; /* its source */
    uint32_t layer;
    int64_t values[BY_NAME];
} Row;

typedef struct Question {
    const char *function; /* the key of one to show alone, or NULL */
    bool is_by_line;
    Order order;
    const char *metric; /* NULL for the profile's first */
    unsigned layers;    /* as in a Filter */
    bool with_internal;
    const char *search;
} Question;

/* Zeroed, it is empty. */
typedef struct LiveTable {
    ARRAY(Row) rows;
    const char *metric;
    const char *unit;
    int64_t wholes[BY_NAME]; /* of all layers: what a column's shares are of */
    int64_t samples;
    int64_t layers[LAYER_COUNT];
    Interner strings;
} LiveTable;

LiveTable live_table_make(const Profile *profile, const Question *question);
void live_table_free(LiveTable *table);
