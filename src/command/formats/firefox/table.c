#include "formats/firefox/table.h"

FirefoxTable firefox_table(const JsonTape *tape, const Json *source, const char *key) {
    const Json *rows =
        json_member(tape, source, json_member(tape, source, "schema") ? "data" : key);
    return (FirefoxTable){tape, source, rows, json_first(rows, JSON_ARRAY), 0};
}

void firefox_table_next(FirefoxTable *table) {
    table->row = json_next(table->rows, table->row);
    table->index++;
}

FirefoxColumn firefox_column(const FirefoxTable *table, const char *name) {
    const Json *schema = json_member(table->tape, table->source, "schema");
    return (FirefoxColumn){schema ? NULL : json_member(table->tape, table->source, name),
                           json_integer_or(table->tape, schema, name, -1)};
}

const Json *firefox_cell(const FirefoxTable *table, FirefoxColumn column) {
    if (column.values) {
        return json_item(column.values, table->index);
    }
    /* Some versions have an object in a row, so the cells are counted one by one. */
    const Json *cell = column.position >= 0 ? json_first(table->row, JSON_ARRAY) : NULL;
    for (int64_t i = 0; cell && i < column.position; i++) {
        cell = json_next(table->row, cell);
    }
    return cell;
}

int64_t firefox_integer(const FirefoxTable *table, FirefoxColumn column) {
    int64_t number = 0;
    return json_decimal(table->tape, firefox_cell(table, column), 0, &number) ? number : -1;
}
