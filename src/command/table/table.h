/* A view's rows, before they become text, CSV or JSON. */
#pragma once

#include "base/interner.h"
#include "model/numbers.h"
#include "table/terminal.h"

typedef enum ColumnKind {
    COLUMN_WORD,
    COLUMN_NAME,     /* loses its end on a narrow terminal */
    COLUMN_FUNCTION, /* loses the arguments of its templates, and then its middle */
    COLUMN_PATH,     /* loses its start */
    COLUMN_FIGURE,   /* a number that is text already */
    COLUMN_FLAG,     /* its title where it is set. Data formats have true or false */
    COLUMN_ID,
    COLUMN_COUNT,
    COLUMN_RATE,
    COLUMN_FINE_RATE, /* with a fraction */
    COLUMN_AMOUNT,    /* in the table's unit */
    COLUMN_SHARE,
    COLUMN_FINE_SHARE, /* to a thousandth of a point */
    COLUMN_MARGIN,
    COLUMN_BAR,
} ColumnKind;

typedef struct TableColumn {
    const char *key;   /* in CSV and JSON, which leave out a column without one */
    const char *title; /* in text, likewise */
    ColumnKind kind;
    int spare; /* on a narrow terminal the highest goes first, and zero stays */
} TableColumn;

/* A zeroed cell is unknown. Its text must outlast the table. */
typedef struct Cell {
    bool is_known;
    bool is_remark; /* it is in a column of functions, but is none */
    const char *text;
    const char *guides; /* of a tree, which text has before `text`; or NULL */
    int64_t value;
    double fraction;
    Style style;
} Cell;

typedef struct Table {
    const char *unit;
    const TableColumn *columns;
    size_t column_count;
    ARRAY(Cell) cells;
    const char *footnote; /* for text */
    Interner strings;     /* for cells to point into */
} Table;

#define TABLE_OF(unit_name, column_array) \
    ((Table){.unit = (unit_name),         \
             .columns = (column_array),   \
             .column_count = sizeof(column_array) / sizeof *(column_array)})

/* A row of unknown cells, which is valid until the next is added. */
Cell *table_add_row(Table *table);

static inline size_t table_row_count(const Table *table) {
    return table->column_count ? table->cells.count / table->column_count : 0;
}

static inline const Cell *table_row(const Table *table, size_t row) {
    return &table->cells.items[row * table->column_count];
}

static inline bool column_is_text(const TableColumn *column) {
    return column->kind <= COLUMN_PATH;
}

/* Whether it has text of the user's, which may be of any length. */
static inline bool column_is_name(const TableColumn *column) {
    return column_is_text(column) && column->kind != COLUMN_WORD;
}

/* Whether any cell of a column is known. */
bool table_uses_column(const Table *table, size_t column);

void table_free(Table *table);

static inline Cell cell_styled(const char *text, Style style) {
    return (Cell){.is_known = text && text[0], .text = text, .style = style};
}

static inline Cell cell_text(const char *text) {
    return cell_styled(text, NULL);
}

static inline Cell cell_number(int64_t value) {
    return (Cell){.is_known = true, .value = value};
}

/* For a line or id, where zero means unknown. */
static inline Cell cell_id(uint32_t id) {
    return (Cell){.is_known = id != 0, .value = id};
}

static inline Cell cell_fraction(double fraction) {
    return (Cell){.is_known = true, .fraction = fraction};
}

/* A known number as data formats have it: an integer, or a fraction as a percentage. */
Number cell_as_data(const Table *table, const TableColumn *column, const Cell *cell);

/* A cell for people. The caller frees the result, which is not escaped yet. */
char *cell_as_text(const Table *table, const TableColumn *column, const Cell *cell);

/* How wide one more column of text can be, on a line of `width`. */
size_t table_spare_width(const Table *table, size_t width);

void table_write_text(const Table *table, const Terminal *terminal);

/* RFC 4180, but with LF. Text that a spreadsheet would run as a formula gets a ' before it. */
void table_write_csv(const Table *table, FILE *stream);
