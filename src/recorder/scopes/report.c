/* seam_report: the library's own table. `seam report` says more, but needs more than libc. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/definitions.h"
#include "record/channel.h"
#include "scopes/totals.h"

typedef struct Text {
    char bytes[32];
} Text;

/* Without printf's %f, whose decimal point is the program's locale's. */
static Text format_time(int64_t nanoseconds, bool is_sampled) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    int64_t scale = 1;
    size_t unit = 0;
    for (; unit < 3 && nanoseconds / scale >= 1000; unit++) {
        scale *= 1000;
    }
    Text text = {"-"};
    const char *mark = is_sampled ? "~" : "";
    if (unit > 0) {
        snprintf(text.bytes, sizeof text.bytes, "%s%" PRId64 ".%02d %s", mark, nanoseconds / scale,
                 (int)(nanoseconds % scale * 100 / scale), units[unit]);
    } else if (nanoseconds > 0 || !is_sampled) {
        snprintf(text.bytes, sizeof text.bytes, "%s%" PRId64 " ns", mark, nanoseconds);
    }
    return text;
}

static Text format_share(int64_t part, int64_t whole) {
    const int64_t tenths = whole > 0 ? (int64_t)(1000 * (double)part / (double)whole + 0.5) : 0;
    Text text;
    snprintf(text.bytes, sizeof text.bytes, "%" PRId64 ".%d%%", tenths / 10, (int)(tenths % 10));
    return text;
}

static Text format_number(int64_t value, bool is_known) {
    Text text = {"-"};
    if (is_known) {
        snprintf(text.bytes, sizeof text.bytes, "%" PRId64, value);
    }
    return text;
}

/* C0 and C1 controls would be commands to a terminal. */
static void print_text(FILE *stream, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const bool follows_ascii =
            at == (const unsigned char *)text || at[-1] < 0x80 || at[-1] == 0xc2;
        const bool is_c1 = (*at >= 0x80 && *at < 0xa0 && follows_ascii) ||
                           (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0);
        fprintf(stream, *at < ' ' || *at == 0x7f || is_c1 ? "\\x%02x" : "%c", *at);
    }
}

static void print_name(FILE *stream, const Row *row) {
    print_text(stream, row->prefix);
    print_text(stream, row->separator);
    print_text(stream, row->name);
    if (row->file[0] && row->has_namesake) {
        fputs(" (", stream);
        print_text(stream, row->file);
        fprintf(stream, ":%" PRIu32 ")", row->line);
    }
}

static int64_t sort_value(const Row *row, SeamSort sort) {
    const SeamFigures *figures = &row->figures;
    const int64_t values[] = {[SEAM_BY_INCLUSIVE] = figures->inclusive,
                              [SEAM_BY_EXCLUSIVE] = figures->exclusive,
                              [SEAM_BY_COUNT] = figures->count,
                              [SEAM_BY_VOLUME] = figures->volume};
    return sort < SEAM_BY_NAME && !row_is_measure(row) ? values[sort] : 0;
}

static int compare_rows(const void *left, const void *right, void *sort) {
    const Row *a = left;
    const Row *b = right;
    const int64_t first = sort_value(a, *(const SeamSort *)sort);
    const int64_t second = sort_value(b, *(const SeamSort *)sort);
    int order = row_is_measure(a) - row_is_measure(b);
    order = order ? order : (first < second) - (first > second);
    order = order ? order : strcmp(a->prefix, b->prefix);
    return order ? order : strcmp(a->name, b->name);
}

#define SCOPE_COLUMNS "%12s %11s %7s %11s %11s %14s  "

static void print_scopes(FILE *stream, const Totals *totals, size_t count, size_t top) {
    const int64_t duration = totals->snapshot.run.duration;
    const double tick_length = totals->snapshot.run.tick_length;
    double cost = 0;
    fprintf(stream, SCOPE_COLUMNS "name\n", "count", "inclusive", "of run", "exclusive", "average",
            "volume");
    for (const Row *row = totals->rows; row < totals->rows + count; row++) {
        const SeamFigures *figures = &row->figures;
        const bool is_sampled = !figures->is_timed;
        cost += (double)figures->count *
                (double)(is_sampled ? totals->counted_cost : totals->timed_cost) * tick_length /
                1000;
        if (top && row >= totals->rows + top) {
            continue;
        }
        fprintf(stream, SCOPE_COLUMNS, format_number(figures->count, true).bytes,
                format_time(figures->inclusive, is_sampled).bytes,
                is_sampled && !figures->inclusive
                    ? "-"
                    : format_share(figures->inclusive,
                                   is_sampled ? totals->snapshot.sampled.time : duration)
                          .bytes,
                format_time(figures->exclusive, is_sampled).bytes,
                figures->count ? format_time(figures->inclusive / figures->count, is_sampled).bytes
                               : "-",
                format_number(figures->volume, figures->volume != 0).bytes);
        print_name(stream, row);
        if (row->kind == WIRE_NODE_PHASE) {
            fprintf(stream, " (longest %s)", format_time(figures->largest, false).bytes);
        }
        fputc('\n', stream);
    }
    if (top && top < count) {
        fprintf(stream, SCOPE_COLUMNS "the rest (%zu)\n", "", "", "", "", "", "", count - top);
    }
    fprintf(stream, SCOPE_COLUMNS "the whole run\n", "", format_time(duration, false).bytes,
            "100.0%", "", "", "");
    fprintf(stream,
            "The probes took at most about %s of this. A ~ marks sampled CPU time, whose share is "
            "of all CPU time.\n",
            format_time((int64_t)cost, false).bytes);
}

static void print_measures(FILE *stream, const Totals *totals, size_t first) {
#define MEASURE_COLUMNS "%12s %14s %14s %14s %14s  "
    fprintf(stream, "%s" MEASURE_COLUMNS "name\n", first > 0 ? "\n" : "", "count", "total",
            "average", "largest", "last");
    for (const Row *row = totals->rows + first; row < totals->rows + totals->count; row++) {
        const SeamFigures *figures = &row->figures;
        const bool has_values = row->kind == WIRE_NODE_COUNTER || row->kind == WIRE_NODE_GAUGE;
        fprintf(stream, MEASURE_COLUMNS,
                format_number(figures->count, row->kind != WIRE_NODE_FACT).bytes,
                format_number(figures->volume, row->kind == WIRE_NODE_COUNTER).bytes,
                format_number(figures->count > 0 ? figures->volume / figures->count : 0, has_values)
                    .bytes,
                format_number(figures->largest, has_values).bytes,
                format_number(figures->last, row->kind >= WIRE_NODE_GAUGE).bytes);
        print_name(stream, row);
        fputc('\n', stream);
    }
}

/* The command's own limit and words, from report/warnings.c. */
static void warn_of_few_samples(FILE *stream, const Totals *totals) {
    enum { FEWEST_TRUSTED_SAMPLES = 100, MARGIN_OF_ONE_SAMPLE = 98 };
    const int64_t samples = totals->snapshot.sampled.count;
    bool needs_samples = false;
    for (const Row *row = totals->rows; row < totals->rows + totals->count; row++) {
        needs_samples = needs_samples || row->kind == WIRE_NODE_COUNTED;
    }
    if (!needs_samples || samples >= FEWEST_TRUSTED_SAMPLES ||
        !(totals->snapshot.run.rate || channel_is_shared())) {
        return;
    }
    if (samples == 0) {
        fputs("warning: There are no samples. Run for longer.\n", stream);
        return;
    }
    int points = MARGIN_OF_ONE_SAMPLE; /* over the samples' square root, without libm */
    while ((points - 0.5) * (points - 0.5) * (double)samples >
           MARGIN_OF_ONE_SAMPLE * MARGIN_OF_ONE_SAMPLE) {
        points--;
    }
    fprintf(stream,
            "warning: Only %d sample%s: too few to trust, as a share may be off by %d points. Run "
            "for longer.\n",
            (int)samples, samples == 1 ? "" : "s", points);
}

static void print_warnings(FILE *stream, const Totals *totals) {
    enum { MOST_WARNINGS = 64 };
    const char *printed[MOST_WARNINGS];
    size_t count = 0;
    SNAPSHOT_EACH(record, &totals->snapshot) {
        const char *warning = (const char *)(record + 1);
        bool is_new = record->type == WIRE_WARNING && count < MOST_WARNINGS;
        for (size_t i = 0; is_new && i < count; i++) {
            is_new = strcmp(printed[i], warning) != 0;
        }
        if (is_new) {
            printed[count++] = warning;
            fputs("warning: ", stream);
            print_text(stream, warning);
            fputc('\n', stream);
        }
    }
    warn_of_few_samples(stream, totals);
}

void seam_report_warnings(FILE *stream) {
    Totals totals = totals_take();
    print_warnings(stream, &totals);
    totals_free(&totals);
}

void seam_report(FILE *stream, const SeamReportOptions *options) {
    SeamReportOptions given;
    COPY_SIZED(&given, options);
    Totals totals = totals_take();
    size_t scope_count = 0;
    if (totals.count == 0) {
        fputs("no profiling data\n", stream);
    } else {
        qsort_r(totals.rows, totals.count, sizeof *totals.rows, compare_rows, &given.sort);
        while (scope_count < totals.count && !row_is_measure(&totals.rows[scope_count])) {
            scope_count++;
        }
        if (scope_count > 0) {
            print_scopes(stream, &totals, scope_count, given.top);
        }
        if (scope_count < totals.count) {
            print_measures(stream, &totals, scope_count);
        }
    }
    print_warnings(stream, &totals);
    totals_free(&totals);
}
