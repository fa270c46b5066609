#include "report/views.h"

void cells_for_function(Cell *cells, const Selection *selection, FunctionId function) {
    const Profile *profile = selection->profile;
    const Function *row = &profile->functions.items[function];
    const Label *label = selection_label(selection, function);
    cells[FUNCTION_KEY] = cells[FUNCTION_SHOWN] = cell_text(label->name);
    cells[FUNCTION_PLACE] = cell_styled(label->place, STYLE_FAINT);
    cells[FUNCTION_FILE] = cell_text(profile_string(profile, row->file));
    cells[FUNCTION_LINE] = cell_id(row->line);
    cells[FUNCTION_MODULE] =
        cell_text(profile_string(profile, profile->modules.items[row->module].path));
}

void cells_for_line(Cell *cells, Table *table, const Selection *selection, StringId file,
                    uint32_t line) {
    if (line == 0) {
        return;
    }
    cells[FUNCTION_PLACE] =
        cell_styled(interner_format(&table->strings, "%s:%u", selection->labels.files[file], line),
                    STYLE_FAINT);
    cells[FUNCTION_FILE] = cell_text(profile_string(selection->profile, file));
    cells[FUNCTION_LINE] = cell_id(line);
}

void cells_for_rest(Cell *cells, Table *table, size_t count, const char *noun) {
    const char *text =
        interner_format(&table->strings, "the rest (%s %s%s)", number_count((int64_t)count).text,
                        noun, plural((int64_t)count));
    cells[FUNCTION_KEY] = cells[FUNCTION_SHOWN] = cell_styled(text, STYLE_FAINT);
}
