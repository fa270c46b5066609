/* The figures that Scheme code can see, in the forms that s7's own profiler gives them. */
#ifndef SEAM_S7_RESULTS_H
#define SEAM_S7_RESULTS_H

enum { LONGEST_LABEL = 256, NANOSECONDS_PER_SECOND = 1000000000 };

typedef struct Row {
    const Function *function;
    char label[LONGEST_LABEL]; /* prefix/name */
    SeamFigures figures;

    bool has_namesake;
} Row;

typedef struct Rows {
    Row *items;
    size_t count;
} Rows;

static void row_fill(Row *row, const Function *function) {
    const char *prefix = text_of(function->prefix);
    const char *name = text_of(function->name);
    row->function = function;
    snprintf(row->label, sizeof row->label, "%s%s%s", prefix ? prefix : "", prefix ? "/" : "",
             name ? name : "(anonymous)");
}

static void rows_read_figures(const Rows *rows) {
    SeamFunction *handles = calloc(rows->count + 1, sizeof *handles);
    SeamFigures *figures = calloc(rows->count + 1, sizeof *figures);
    if (handles != NULL && figures != NULL) {
        for (size_t index = 0; index < rows->count; index++) {
            handles[index] = rows->items[index].function->handle;
            figures[index].size = sizeof *figures;
        }
        seam_read_functions(handles, figures, rows->count);
        for (size_t index = 0; index < rows->count; index++) {
            rows->items[index].figures = figures[index];
        }
    }
    free(handles);
    free(figures);
}

/* Symbols are unique, so their addresses will do. */
static int compare_names(const void *left, const void *right) {
    const uintptr_t one = (uintptr_t)((const Row *)left)->function->name;
    const uintptr_t other = (uintptr_t)((const Row *)right)->function->name;
    return (one > other) - (one < other);
}

static void rows_mark_namesakes(const Rows *rows) {
    qsort(rows->items, rows->count, sizeof(Row), compare_names);
    for (size_t index = 1; index < rows->count; index++) {
        if (compare_names(&rows->items[index - 1], &rows->items[index]) == 0) {
            rows->items[index - 1].has_namesake = rows->items[index].has_namesake = true;
        }
    }
}

/* Where times are equal, as they are in a run too short to sample, callers tend to come first. */
static int compare_times(const void *left, const void *right) {
    const Row *one = left;
    const Row *other = right;
    if (one->figures.inclusive != other->figures.inclusive) {
        return one->figures.inclusive > other->figures.inclusive ? -1 : 1;
    }
    return one->function->handle < other->function->handle ? -1 : 1;
}

/* s7 lists no lambda without a name. One that ran once is only a block, such as a catch's body. */
static bool is_listed(const Function *function) {
    return function->calls > (is_symbol(function->name) ? 0 : 1);
}

/* The functions that have been called, the slowest first. The caller frees `items`. */
static Rows rows_collect(const Profiler *profiler) {
    Rows rows = {calloc(profiler->function_count + 1, sizeof(Row)), 0};
    if (rows.items == NULL) {
        return rows;
    }
    for (size_t index = 0; index < profiler->function_count; index++) {
        if (is_listed(profiler->functions[index])) {
            row_fill(&rows.items[rows.count++], profiler->functions[index]);
        }
    }
    rows_read_figures(&rows);
    rows_mark_namesakes(&rows);
    qsort(rows.items, rows.count, sizeof(Row), compare_times);
    return rows;
}

/* ---- show-profile ---- */

static double seconds(int64_t nanoseconds) {
    return (double)nanoseconds / NANOSECONDS_PER_SECOND;
}

static void print_rows(FILE *stream, const s7_scheme *sc, const Row *rows, size_t count) {
    int label_width = 0;
    int calls_width = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        label_width = (int)max_i_ii(label_width, (s7_int)strlen(row->label));
        calls_width =
            (int)max_i_ii(calls_width, snprintf(NULL, 0, "%" PRId64, row->function->calls));
    }
    for (const Row *row = rows; row < rows + count; row++) {
        fprintf(stream, "  %s:%*s calls ", row->label, label_width - (int)strlen(row->label), "");
        const int printed = fprintf(stream, "%" PRId64 "%s", row->function->calls,
                                    row->function->flags & SEAM_UNCOUNTED ? "+" : "");
        fprintf(stream, ",%*stime %.4f  %.4f", calls_width + 1 - printed, "",
                seconds(row->figures.inclusive), seconds(row->figures.exclusive));
        const char *file = file_of(sc, row->function);
        if (file != NULL && (row->has_namesake || !is_symbol(row->function->name))) {
            fprintf(stream, ", %s[%d]", file, (int)location_to_line(row->function->location));
        }
        fputc('\n', stream);
    }
}

static void print_rest(FILE *stream, const Row *rows, size_t count) {
    int64_t exclusive = 0;
    for (size_t index = 0; index < count; index++) {
        exclusive += rows[index].figures.exclusive;
    }
    fprintf(stream, "the rest (%zu entries): %.4f, ", count, seconds(exclusive));
}

static void print_heap(FILE *stream, const s7_scheme *sc) {
    static const char UNITS[] = " kMG";
    const char *unit = UNITS;
    double cells = (double)cells_allocated(sc);
    for (; cells >= 1000 && unit[1] != '\0'; unit++) {
        cells /= 1000;
    }
    fprintf(stream, "cells allocated: %.*f%.*s, GC calls: %" PRId64 ", GC time: %.3f seconds\n",
            unit != UNITS, cells, unit != UNITS, unit, (int64_t)sc->gc_calls,
            (double)sc->gc_total_time / (double)ticks_per_second());
}

static void print_profile(FILE *stream, const s7_scheme *sc, size_t top) {
    const Rows rows = rows_collect(profiler_of(sc));
    if (rows.count == 0) {
        fputs("no profiling data!\n", stream);
    } else {
        top = top < rows.count ? top : rows.count;
        fputs("info:\n", stream);
        print_rows(stream, sc, rows.items, top);
        fputs("  ", stream);
        if (top < rows.count) {
            print_rest(stream, rows.items + top, rows.count - top);
        }
        print_heap(stream, sc);
        seam_report_warnings(stream);
    }
    free(rows.items);
}

/* ---- (*s7* 'profile-info) ---- */

enum { INFO_NAMES, INFO_DATA, INFO_TICKS, INFO_PREFIXES, INFO_FILES, INFO_LINES, INFO_NAMESAKES };

static void info_add_row(s7_scheme *sc, s7_pointer info, const Row *row, s7_int index) {
    const Function *function = row->function;
    s7_int *data = int_vector_ints(s7_list_ref(sc, info, INFO_DATA)) + index * PD_BLOCK_SIZE;
    data[PD_CALLS] = function->calls;
    data[PD_ITOTAL] = row->figures.inclusive;
    data[PD_ETOTAL] = row->figures.exclusive;
    vector_element(s7_list_ref(sc, info, INFO_NAMES), index) = function->name;
    vector_element(s7_list_ref(sc, info, INFO_PREFIXES), index) = function->prefix;
    int_vector(s7_list_ref(sc, info, INFO_LINES), index) = location_to_line(function->location);
    if (file_of(sc, function) != NULL) {
        vector_element(s7_list_ref(sc, info, INFO_FILES), index) =
            sc->file_names[location_to_file(function->location)];
    }
    s7_pointer namesakes = s7_list_ref(sc, info, INFO_NAMESAKES);
    if (row->has_namesake && is_symbol(function->name) && !direct_memq(function->name, namesakes)) {
        s7_list_set(sc, info, INFO_NAMESAKES, cons(sc, function->name, namesakes));
    }
}

/* s7 spares the newest cells when it collects, which covers the parts until the list holds them. */
static s7_pointer info_create(s7_scheme *sc, s7_int count) {
    return s7_list(
        sc, INFO_NAMESAKES + 1, s7_make_and_fill_vector(sc, count, sc->F),
        s7_make_int_vector(sc, count * PD_BLOCK_SIZE, 1, NULL),
        make_integer(sc, NANOSECONDS_PER_SECOND), s7_make_and_fill_vector(sc, count, sc->F),
        s7_make_and_fill_vector(sc, count, sc->F), s7_make_int_vector(sc, count, 1, NULL), sc->nil);
}

/* A script that knows nothing of profiling gets here too, whenever it prints or copies *s7*. */
static s7_pointer HOOK(profile_info_out)(s7_scheme *sc) {
    const Profiler *profiler = profiler_of(sc);
    const Rows rows = profiler != NULL && profiler->was_asked ? rows_collect(profiler) : (Rows){0};
    s7_pointer info = rows.count > 0 ? info_create(sc, (s7_int)rows.count) : sc->F;
    gc_protect_via_stack(sc, info);
    for (size_t index = 0; index < rows.count; index++) {
        info_add_row(sc, info, &rows.items[index], (s7_int)index);
    }
    unstack(sc);
    free(rows.items);
    return info;
}

static s7_pointer HOOK(clear_profile_info)(s7_scheme *sc) {
    Profiler *profiler = profiler_of(sc);
    if (profiler != NULL) {
        for (size_t index = 0; index < profiler->function_count; index++) {
            profiler->functions[index]->calls = 0;
        }
        profiler->cells_charged = profiler->cells_counted = cells_allocated(sc);
        seam_clear();
    }
    return sc->F;
}

#endif
