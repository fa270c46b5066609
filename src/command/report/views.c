#include "report/views.h"

#include <math.h>

#include "base/clock.h"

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
    const char *place =
        file ? interner_format(&table->strings, "%s:%u", selection->labels.files[file], line)
             : interner_format(&table->strings, "line %u", line);
    cells[FUNCTION_PLACE] = cell_styled(place, STYLE_FAINT);
    cells[FUNCTION_FILE] = cell_text(profile_string(selection->profile, file));
    cells[FUNCTION_LINE] = cell_id(line);
}

Cell cell_rest(Table *table, size_t count, const char *noun) {
    return cell_styled(interner_format(&table->strings, "the rest (%s %s%s)",
                                       number_count((int64_t)count).text, noun,
                                       plural((int64_t)count)),
                       STYLE_FAINT);
}

void cells_for_rest(Cell *cells, Table *table, size_t count, const char *noun) {
    cells[FUNCTION_KEY] = cells[FUNCTION_SHOWN] = cell_rest(table, count, noun);
    cells[FUNCTION_SHOWN].is_remark = true;
}

uint32_t main_layer(const int64_t layers[LAYER_COUNT]) {
    uint32_t largest = 0;
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        largest = layers[layer] > layers[largest] ? layer : largest;
    }
    return largest;
}

Cell cell_main_layer(const int64_t layers[LAYER_COUNT]) {
    const uint32_t largest = main_layer(layers);
    return layers[largest] > 0 ? cell_styled(layer_name(largest), terminal_layer_style(largest))
                               : (Cell){0};
}

Cell cell_source(Table *table, const Profile *profile, StringId file, uint32_t line,
                 bool is_indented) {
    const char *text = profile_source(profile, file, line);
    if (!text) {
        return (Cell){0};
    }
    const char *tab = is_indented ? "    " : " ";
    Bytes spaced = {0};
    bytes_append_text(&spaced, "");
    for (text += is_indented ? 0 : strspn(text, " \t"); *text; text++) {
        bytes_append(&spaced, *text == '\t' ? tab : text, *text == '\t' ? strlen(tab) : 1);
    }
    const Cell cell = cell_text(interner_format(&table->strings, "%s", spaced.items));
    ARRAY_FREE(&spaced);
    return cell;
}

Cell cell_rate(int64_t amount, int64_t time) {
    const double rate = SECOND * fraction_of(amount, time);
    return time > 0 && fabs(rate) < (double)(INT64_MAX / 2)
               ? (Cell){.is_known = true, .value = llround(rate), .fraction = rate}
               : (Cell){0};
}

void cells_for_count(Cell *cells, Count count) {
    cells[0] = count.calls > 0 ? cell_number(count.calls) : (Cell){0};
    cells[1] = count.volume > 0 ? cell_number(count.volume) : (Cell){0};
}
