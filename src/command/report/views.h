/* Each view turns a selection into a table. */
#pragma once

#include "analysis/addresses.h"
#include "analysis/flat.h"
#include "table/table.h"

typedef struct ViewOptions {
    size_t top;   /* zero for all */
    size_t width; /* of the terminal, for text */
    SortKey sort;
    bool is_brief;  /* fewer columns, for the summary */
    bool is_text;   /* may have blank rows */
    bool is_pruned; /* leaves out what is too small to read */
    bool has_details;
    AddressOptions addresses;
} ViewOptions;

/* The caller frees the table, before the selection. */
typedef Table ViewBuilder(const Selection *selection, const ViewOptions *options);

ViewBuilder view_flat;
ViewBuilder view_tree;
ViewBuilder view_callers;
ViewBuilder view_lines;
ViewBuilder view_mine;
ViewBuilder view_packages;
ViewBuilder view_hot_path;
ViewBuilder view_layers;
ViewBuilder view_threads;
ViewBuilder view_processes;
ViewBuilder view_runs;
ViewBuilder view_scopes;
ViewBuilder view_measures;
ViewBuilder view_opcodes;
ViewBuilder view_addresses;

static inline size_t view_limit(const ViewOptions *options, size_t count) {
    return options->top && options->top < count ? options->top : count;
}

static inline Cell cell_share(const Selection *selection, int64_t value) {
    return cell_fraction(fraction_of(value, selection->total.value));
}

/* Whether the summary has to save room, as on a terminal of 80 columns. */
static inline bool view_is_cramped(const ViewOptions *options) {
    enum { ROOMY_WIDTH = 100 };
    return options->is_brief && options->width < ROOMY_WIDTH;
}

/* The layer that has most of a cost. The cell is unknown if there is no cost. */
uint32_t main_layer(const int64_t layers[LAYER_COUNT]);
Cell cell_main_layer(const int64_t layers[LAYER_COUNT]);

/* A measure's value for people: a time, a size or a count. */
Cell cell_measured(Table *table, const char *name, const Measure *measure, int64_t value);

/* The table of the view `measures`, which the VM report fills by group. */
Table measures_table(void);
Cell *measures_add_row(Table *table, const Profile *profile, const char *name,
                       const Measure *measure);
enum { MEASURES_KIND_COLUMN = 1 };

/* A line's text with its tabs as spaces. It is unknown if the profile does not hold it. */
Cell cell_source(Table *table, const Profile *profile, StringId file, uint32_t line,
                 bool is_indented);

/* So much a second. */
Cell cell_rate(int64_t amount, int64_t time);

/* Text leaves these out where nothing was counted. */
#define COUNT_COLUMNS                       \
    {"calls", "calls", COLUMN_COUNT, 1}, {  \
        "volume", "volume", COLUMN_COUNT, 2 \
    }

void cells_for_count(Cell *cells, Count count);

/* Text shows a function's name and place. Data formats have its name, file, line and module. */
#define FUNCTION_COLUMNS(place_spare)                                              \
    {"function", NULL, COLUMN_NAME, 0}, {NULL, "function", COLUMN_FUNCTION, 0},    \
        {NULL, "where", COLUMN_PATH, place_spare}, {"file", NULL, COLUMN_PATH, 0}, \
        {"line", NULL, COLUMN_ID, 0}, {                                            \
        "module", NULL, COLUMN_PATH, 0                                             \
    }

enum {
    FUNCTION_KEY,
    FUNCTION_SHOWN,
    FUNCTION_PLACE,
    FUNCTION_FILE,
    FUNCTION_LINE,
    FUNCTION_MODULE,
    FUNCTION_COLUMN_COUNT
};

/* Fills the cells of FUNCTION_COLUMNS. */
void cells_for_function(Cell *cells, const Selection *selection, FunctionId function);

/* Makes those cells show one line of the function instead of its first. */
void cells_for_line(Cell *cells, Table *table, const Selection *selection, StringId file,
                    uint32_t line);

/* "the rest (3 functions)", alone or in those cells. */
Cell cell_rest(Table *table, size_t count, const char *noun);
void cells_for_rest(Cell *cells, Table *table, size_t count, const char *noun);
