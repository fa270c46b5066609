/* A comparison for people. Text and Markdown have the same sentences and tables. */
#include <math.h>

#include "base/memory.h"
#include "diff/diff.h"
#include "report/views.h"
#include "table/markdown.h"

enum { USUAL_ROWS = 20, ROWS_OF_NOISE = 5, NAMED_BY_GATE = 5 };

#define STYLE_WORSE "31"
#define STYLE_BETTER "36"

enum { VERDICT, CHANGE, MARGIN, PERCENT, BASE, NEW, ASIDE, NAME, PLACE, SOURCE, COLUMN_TOTAL };

typedef struct Page {
    Diff *diff;
    Terminal terminal;
    bool is_markdown;
} Page;

/* The user's text. The caller frees the result. */
static char *quote(const Page *page, const char *text) {
    return page->is_markdown ? markdown_quote(text) : memory_format("%s", text);
}

/* Writes a table that has rows, and frees it. */
static void write_table(const Page *page, const char *title, Table *table) {
    if (table_row_count(table) > 0 && page->is_markdown) {
        fprintf(page->terminal.stream, "\n### %s\n\n", title);
        markdown_write_table(table, page->terminal.stream);
    } else if (table_row_count(table) > 0) {
        fputc('\n', page->terminal.stream);
        terminal_line(&page->terminal, STYLE_STRONG, title);
        table_write_text(table, &page->terminal);
    }
    table_free(table);
}

/* A mean of small counts keeps a decimal. */
static Number amount_of(long double value, const char *unit) {
    enum { SMALL = 100 };
    Number number =
        number_amount(value < (long double)INT64_MAX ? llroundl(value) : INT64_MAX, unit);
    if (strcmp(unit, "count") == 0 && value < SMALL && value != roundl(value)) {
        snprintf(number.text, sizeof number.text, "%.1Lf", value);
    }
    return number;
}

static const char *signed_amount(Interner *strings, long double value, const char *unit) {
    return interner_format(strings, "%s%s",
                           value > 0   ? "+"
                           : value < 0 ? "-"
                                       : "",
                           amount_of(fabsl(value), unit).text);
}

static const char *percent_of(Interner *strings, const Change *change) {
    return change->before.mean > 0
               ? interner_format(strings, "%+.1Lf%%",
                                 100 * change_amount(change) / change->before.mean)
               : "";
}

static Cell verdict_cell(Verdict verdict, const char *unit) {
    const bool is_time = unit_is_time(unit);
    switch (verdict) {
    case VERDICT_INCREASE:
        return cell_styled(is_time ? "slower" : "more", STYLE_WORSE);
    case VERDICT_DECREASE:
        return cell_styled(is_time ? "faster" : "less", STYLE_BETTER);
    default:
        return cell_styled(verdict == VERDICT_SAME ? "same" : "noise", STYLE_FAINT);
    }
}

static Cell *add_row(Table *table, const Change *change, Tolerance tolerance, const char *name) {
    const double margin = change_margin(change, tolerance);
    Interner *strings = &table->strings;
    Cell *cells = table_add_row(table);
    cells[VERDICT] = verdict_cell(change_verdict(change, tolerance), table->unit);
    cells[CHANGE] = cell_styled(signed_amount(strings, change_amount(change), table->unit),
                                cells[VERDICT].style);
    if (margin > 0) {
        cells[MARGIN] = cell_styled(
            interner_format(strings, "±%s", amount_of(margin, table->unit).text), STYLE_FAINT);
    }
    cells[PERCENT] = cell_styled(percent_of(strings, change), cells[VERDICT].style);
    cells[BASE] =
        cell_text(interner_format(strings, "%s", amount_of(change->before.mean, table->unit).text));
    cells[NEW] =
        cell_text(interner_format(strings, "%s", amount_of(change->after.mean, table->unit).text));
    cells[NAME] = cell_text(name);
    return cells;
}

#define CHANGE_COLUMNS(aside, name, place_spare)                                         \
    {                                                                                    \
        {NULL, "", COLUMN_WORD, 0}, {NULL, "change", COLUMN_FIGURE, 0},                  \
            {NULL, "error", COLUMN_FIGURE, 2}, {NULL, "", COLUMN_FIGURE, 1},             \
            {NULL, "base", COLUMN_FIGURE, 4}, {NULL, "new", COLUMN_FIGURE, 5},           \
            {NULL, aside, COLUMN_FIGURE, 6}, {NULL, name, COLUMN_FUNCTION, 0},           \
            {NULL, "where", COLUMN_PATH, place_spare}, {NULL, "source", COLUMN_NAME, 3}, \
    }

static void write_layers(const Page *page) {
    static const TableColumn columns[] = CHANGE_COLUMNS("", "layer", 0);
    const Comparison *comparison = &page->diff->comparison;
    Table table = TABLE_OF(comparison->runs->unit, columns);
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        const Change *change = &comparison->layers[layer];
        if (change->before.mean + change->after.mean > 0) {
            add_row(&table, change, comparison->tolerance, layer_name(layer))[NAME].style =
                terminal_layer_style(layer);
        }
    }
    table.cells.count = table_row_count(&table) > 1 ? table.cells.count : 0;
    write_table(page, "Layers", &table);
}

static void add_function(Table *table, const Comparison *comparison, const FunctionChange *function,
                         SortKey key) {
    const Label *label = selection_label(function->run, function->function);
    const Change *aside = key == SORT_TOTAL ? &function->self : &function->total;
    Cell *cells =
        add_row(table, function_change(function, key), comparison->tolerance, label->name);
    if (!function->is_in_base || !function->is_in_new) {
        cells[PERCENT] = cell_styled(function->is_in_new ? "new" : "gone", cells[VERDICT].style);
    }
    cells[ASIDE] = cell_styled(
        signed_amount(&table->strings, change_amount(aside), comparison->runs->unit),
        verdict_is_real(change_verdict(aside, comparison->tolerance)) ? NULL : STYLE_FAINT);
    cells[PLACE] = cell_styled(label->place, STYLE_FAINT);
    if (comparison->grouping == GROUPING_MINE) {
        const Function *line = &function->run->profile->functions.items[function->function];
        cells[ASIDE] = (Cell){0};
        cells[SOURCE] = cell_source(table, function->run->profile, line->file, line->line, false);
    }
}

/* Unless more rows are asked for, a few changes that are noise show how large that is. */
static void write_functions(const Page *page, SortKey key) {
    const Diff *diff = page->diff;
    const Comparison *comparison = &diff->comparison;
    const Grouping grouping = comparison->grouping;
    const TableColumn columns[] = CHANGE_COLUMNS(
        key == SORT_CALLS   ? "total cost"
        : key == SORT_TOTAL ? "self"
                            : "total",
        grouping == GROUPING_PACKAGES ? "package" : "function", grouping == GROUPING_MINE ? 0 : 3);
    const size_t limit = !diff->has_top ? USUAL_ROWS : diff->top ? diff->top : SIZE_MAX;
    Table table = TABLE_OF(key == SORT_CALLS ? "count" : comparison->runs->unit, columns);
    int64_t hidden[2] = {0}; /* noise, and real */
    size_t noise = 0;
    comparison_sort(&page->diff->comparison, key);
    ARRAY_EACH(function, &comparison->functions) {
        const Verdict verdict =
            change_verdict(function_change(function, key), comparison->tolerance);
        const bool is_real = verdict_is_real(verdict);
        if (verdict == VERDICT_SAME || (key == SORT_CALLS && !function->has_calls)) {
            continue;
        }
        if (table_row_count(&table) < limit &&
            (is_real || diff->has_top || noise++ < ROWS_OF_NOISE)) {
            add_function(&table, comparison, function, key);
        } else {
            hidden[is_real]++;
        }
    }
    if (hidden[1] == 0 && hidden[0] > 0) {
        table.footnote = interner_format(&table.strings, "%s more, within the noise.",
                                         number_count(hidden[0]).text);
    } else if (hidden[1] > 0) {
        table.footnote = interner_format(
            &table.strings, "%s more real change%s, and %s within the noise; --top 0 shows all.",
            number_count(hidden[1]).text, plural(hidden[1]), number_count(hidden[0]).text);
    }
    OWNED_STRING title =
        memory_format("%s, by %s", grouping == GROUPING_PACKAGES ? "Packages" : "Functions",
                      key == SORT_TOTAL ? "total" : "self");
    write_table(page,
                key == SORT_CALLS           ? "Calls"
                : grouping == GROUPING_MINE ? "Your lines"
                                            : title,
                &table);
}

static void say(const Page *page, Style style, const char *text) {
    if (page->is_markdown) {
        fprintf(page->terminal.stream, "%s\n", text);
    } else {
        terminal_say(&page->terminal, style, "%s", text);
    }
}

static void write_side(const Page *page, const char *name, const Side *side, size_t first) {
    OWNED_STRING path = quote(page, page->diff->paths[first]);
    OWNED_STRING others = memory_format(" and %zu more", side->runs - 1);
    OWNED_STRING samples =
        memory_format(", %s sample%s", number_count(side->samples).text, plural(side->samples));
    OWNED_STRING line = memory_format("%s%s %s%s%s", page->is_markdown ? "- " : "", name, path,
                                      side->runs > 1 ? others : "", side->samples ? samples : "");
    say(page, STYLE_FAINT, line);
}

static void write_whole(const Page *page) {
    const Comparison *comparison = &page->diff->comparison;
    Table table = {.unit = comparison->runs->unit, .column_count = COLUMN_TOTAL};
    const Cell *cells = add_row(&table, &comparison->whole, comparison->whole_tolerance, NULL);
    const Verdict verdict = change_verdict(&comparison->whole, comparison->whole_tolerance);
    OWNED_STRING metric = quote(page, comparison->runs->metric);
    OWNED_STRING line =
        page->diff->by_shares
            ? memory_format("%s, by shares: each run is scaled to %s", metric, cells[BASE].text)
        : verdict == VERDICT_SAME
            ? memory_format("%s: %s on both sides", metric, cells[BASE].text)
            : memory_format("%s: %s → %s, %s%s%s%s%s: %s%s", metric, cells[BASE].text,
                            cells[NEW].text, cells[CHANGE].text, cells[MARGIN].is_known ? " " : "",
                            cells[MARGIN].is_known ? cells[MARGIN].text : "",
                            cells[PERCENT].is_known ? ", " : "", cells[PERCENT].text,
                            verdict == VERDICT_NOISE ? "within the " : "", cells[VERDICT].text);
    fputs(page->is_markdown ? "## " : "", page->terminal.stream);
    say(page, STYLE_STRONG, line);
    fputs(page->is_markdown ? "\n" : "", page->terminal.stream);
    write_side(page, "base:", &comparison->whole.before, 0);
    write_side(page, "new: ", &comparison->whole.after, comparison->base_count);
    table_free(&table);
}

/* Totals are named only if nothing else is, since every caller of a slower function has one. */
static void write_gate(const Page *page) {
    const Diff *diff = page->diff;
    Interner strings = {0};
    const char *causes = diff->gate.trips_on_whole
                             ? interner_format(&strings, " the whole %s;",
                                               percent_of(&strings, &diff->comparison.whole))
                             : "";
    int64_t count = 0;
    bool is_explained = diff->gate.trips_on_whole;
    ARRAY_EACH(function, &diff->comparison.functions)
        is_explained |= function->trips_on_self;
    comparison_sort(&page->diff->comparison, SORT_SELF);
    ARRAY_EACH(function, &diff->comparison.functions) {
        if ((is_explained ? function->trips_on_self : function->trips_on_total) &&
            count++ < NAMED_BY_GATE) {
            OWNED_STRING name =
                quote(page, selection_label(function->run, function->function)->unique);
            causes = interner_format(
                &strings, "%s %s %s %s;", causes, name, function->trips_on_self ? "self" : "total",
                percent_of(&strings, function->trips_on_self ? &function->self : &function->total));
        }
    }
    if (count > NAMED_BY_GATE) {
        causes = interner_format(&strings, "%s and %s more;", causes,
                                 number_count(count - NAMED_BY_GATE).text);
    }
    fputc('\n', page->terminal.stream);
    say(page, diff->gate.trips ? STYLE_WORSE : NULL,
        diff->gate.trips
            ? interner_format(&strings, "FAIL: up by more than %g%%, beyond noise:%.*s.",
                              100 * diff->gate.threshold, (int)strlen(causes) - 1, causes)
            : interner_format(&strings, "PASS: nothing is up by more than %g%%, beyond noise.",
                              100 * diff->gate.threshold));
    interner_free(&strings);
}

static void write_page(const Page *page) {
    Strings warnings = diff_warnings(page->diff);
    write_whole(page);
    write_layers(page);
    if (page->diff->sort != SORT_CALLS) {
        write_functions(page, page->diff->sort);
    }
    write_functions(page, SORT_CALLS);
    ARRAY_EACH(warning, &warnings) {
        OWNED_STRING quoted = quote(page, *warning);
        OWNED_STRING line = memory_format("warning: %s", quoted);
        fputc('\n', page->terminal.stream);
        say(page, STYLE_WARNING, line);
    }
    if (page->diff->has_gate) {
        write_gate(page);
    }
    strings_free(&warnings);
}

void diff_write_text(Diff *diff, FILE *stream) {
    write_page(&(Page){diff, terminal_open(stream), false});
}

void diff_write_markdown(Diff *diff, FILE *stream) {
    write_page(&(Page){diff, {.stream = stream}, true});
}
