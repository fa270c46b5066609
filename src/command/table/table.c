#include "table/table.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

Cell *table_add_row(Table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        ARRAY_PUSH(&table->cells, (Cell){0});
    }
    return &table->cells.items[table->cells.count - table->column_count];
}

bool table_uses_column(const Table *table, size_t column) {
    for (size_t row = 0; row < table_row_count(table); row++) {
        if (table_row(table, row)[column].is_known) {
            return true;
        }
    }
    return false;
}

void table_free(Table *table) {
    ARRAY_FREE(&table->cells);
    interner_free(&table->strings);
}

Number cell_as_data(const Table *table, const TableColumn *column, const Cell *cell) {
    Number number;
    if (column->kind == COLUMN_FINE_SHARE) {
        snprintf(number.text, sizeof number.text, "%.4g", 100 * cell->fraction);
    } else if (column->kind >= COLUMN_SHARE) {
        snprintf(number.text, sizeof number.text, "%.2f", 100 * cell->fraction);
    } else if (column->kind == COLUMN_FINE_RATE) {
        snprintf(number.text, sizeof number.text, "%.3f", cell->fraction);
    } else if (column->kind == COLUMN_FLAG) {
        snprintf(number.text, sizeof number.text, "%s", cell->value ? "true" : "false");
    } else if (column->kind == COLUMN_AMOUNT) {
        number = number_exact(cell->value, table->unit);
    } else {
        snprintf(number.text, sizeof number.text, "%" PRId64, cell->value);
    }
    return number;
}

static void write_csv_text(const char *text, FILE *stream) {
    OWNED_STRING escaped = text_escape(text, "");
    const char first = escaped[strspn(escaped, " ")];
    /* Some spreadsheets split at semicolons, so those are quoted too. */
    const char *quote = strpbrk(escaped, ",;\"") ? "\"" : "";
    fprintf(stream, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    for (const char *letter = escaped; *letter; letter++) {
        if (*letter == '"') {
            fputc('"', stream);
        }
        fputc(*letter, stream);
    }
    fputs(quote, stream);
}

/* Without `cells` it writes the header. */
static void write_csv_row(const Table *table, const Cell *cells, FILE *stream) {
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (!column->key) {
            continue;
        }
        fputs(separator, stream);
        separator = ",";
        if (!cells) {
            fputs(column->key, stream);
        } else if (cells[i].is_known && column_is_text(column)) {
            write_csv_text(cells[i].text, stream);
        } else if (cells[i].is_known) {
            fputs(cell_as_data(table, column, &cells[i]).text, stream);
        }
    }
    fputc('\n', stream);
}

void table_write_csv(const Table *table, FILE *stream) {
    write_csv_row(table, NULL, stream);
    for (size_t row = 0; row < table_row_count(table); row++) {
        write_csv_row(table, table_row(table, row), stream);
    }
}
