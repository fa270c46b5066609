#include "export/columns.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"

void cells_add(JsonCells *cells, const int64_t *row, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(cells, row[i]);
    }
}

void json_milliseconds(yajl_gen json, const char *key, int64_t nanoseconds) {
    json_number(json, key, "%s%" PRId64 ".%06" PRId64, nanoseconds < 0 ? "-" : "",
                imaxabs(nanoseconds / MILLISECOND), imaxabs(nanoseconds % MILLISECOND));
}

static void write_cell(yajl_gen json, CellKind kind, int64_t cell) {
    if (cell == CELL_NULL) {
        yajl_gen_null(json);
    } else if (kind == CELL_MILLISECONDS) {
        json_milliseconds(json, NULL, cell);
    } else if (kind == CELL_BOOLEAN) {
        yajl_gen_bool(json, cell != 0);
    } else {
        yajl_gen_integer(json, cell);
    }
}

void columns_write(yajl_gen json, const JsonColumn *columns, JsonCells *cells) {
    size_t width = 0;
    for (const JsonColumn *column = columns; column->name; column++) {
        width += !column->constant;
    }
    const size_t length = width ? cells->count / width : 0;
    size_t index = 0;
    for (const JsonColumn *column = columns; column->name; index += !column->constant, column++) {
        json_open_array(json, column->name);
        for (size_t row = 0; row < length; row++) {
            if (column->constant) {
                yajl_gen_number(json, column->constant, strlen(column->constant));
            } else {
                write_cell(json, column->kind, cells->items[row * width + index]);
            }
        }
        yajl_gen_array_close(json);
    }
    json_integer(json, "length", (int64_t)length);
    ARRAY_FREE(cells);
}

void columns_write_table(yajl_gen json, const char *key, const JsonColumn *columns,
                         JsonCells *cells) {
    json_open_map(json, key);
    columns_write(json, columns, cells);
    yajl_gen_map_close(json);
}
