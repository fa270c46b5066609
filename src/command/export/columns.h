/* JSON tables that are stored by column, as Firefox Profiler's are. */
#pragma once

#include "base/array.h"
#include "base/json_writer.h"

#define CELL_NULL INT64_MIN

typedef enum CellKind { CELL_INTEGER, CELL_BOOLEAN, CELL_MILLISECONDS } CellKind;

/* A blank row ends a list of them. Milliseconds are given as nanoseconds. */
typedef struct JsonColumn {
    const char *name;
    CellKind kind;
    const char *constant; /* the JSON of every row, for a column that takes no cell */
} JsonColumn;

/* Row after row. */
typedef ARRAY(int64_t) JsonCells;

#define CELLS_ADD_ROW(cells, ...) \
    cells_add(cells, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

void cells_add(JsonCells *cells, const int64_t *row, size_t count);

/* Writes the columns and their "length" into an open object, and frees the cells. */
void columns_write(yajl_gen json, const JsonColumn *columns, JsonCells *cells);

/* Likewise, as an object of its own. */
void columns_write_table(yajl_gen json, const char *key, const JsonColumn *columns,
                         JsonCells *cells);

void json_milliseconds(yajl_gen json, const char *key, int64_t nanoseconds);
