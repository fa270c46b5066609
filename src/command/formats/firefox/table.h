/*
 * A table, read row by row. The processed format has an array for each column. Gecko's format,
 * which Firefox itself writes, has rows under "data", and each column's position under "schema".
 */
#pragma once

#include "formats/json/tape.h"

typedef struct FirefoxTable {
    const JsonTape *tape;
    const Json *source;
    const Json *rows; /* Gecko's, or else the column that says how many there are */
    const Json *row;  /* the current item of `rows`, and NULL after the last */
    int64_t index;
} FirefoxTable;

typedef struct FirefoxColumn {
    const Json *values;
    int64_t position; /* in each row, if there are no `values` */
} FirefoxColumn;

/* At the first row. `key` is a column that the table must have. */
FirefoxTable firefox_table(const JsonTape *tape, const Json *source, const char *key);
void firefox_table_next(FirefoxTable *table);

FirefoxColumn firefox_column(const FirefoxTable *table, const char *name);

/* In the current row. NULL if the column or the cell is missing. */
const Json *firefox_cell(const FirefoxTable *table, FirefoxColumn column);

/* -1 if the cell is missing or null. */
int64_t firefox_integer(const FirefoxTable *table, FirefoxColumn column);
