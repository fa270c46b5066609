#include "table/markdown.h"

#include "base/memory.h"
#include "base/text.h"

char *markdown_quote(const char *text) {
    OWNED_STRING escaped = text_escape(text, "`|");
    return memory_format(text[0] ? "`%s`" : "%s", escaped);
}

/* Without `cells` it writes the titles. */
static void write_row(const Table *table, const bool *is_used, const Cell *cells, FILE *stream) {
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        const char *text = !cells ? column->title : cells[i].is_known ? cells[i].text : "";
        const bool is_users = cells && column_is_name(column);
        OWNED_STRING quoted = is_users ? markdown_quote(text) : NULL;
        if (is_used[i]) {
            fprintf(stream, "| %s ", quoted ? quoted : text);
        }
    }
    fputs("|\n", stream);
}

void markdown_write_table(const Table *table, FILE *stream) {
    bool *is_used = memory_allocate(table->column_count, sizeof *is_used);
    for (size_t i = 0; i < table->column_count; i++) {
        is_used[i] = table_uses_column(table, i);
    }
    write_row(table, is_used, NULL, stream);
    for (size_t i = 0; i < table->column_count; i++) {
        fputs(!is_used[i] ? "" : column_is_text(&table->columns[i]) ? "|---" : "|--:", stream);
    }
    fputs("|\n", stream);
    for (size_t row = 0; row < table_row_count(table); row++) {
        write_row(table, is_used, table_row(table, row), stream);
    }
    if (table->footnote) {
        fprintf(stream, "\n%s\n", table->footnote);
    }
    free(is_used);
}
