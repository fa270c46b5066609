#include "report/report.h"

#include "analysis/describe.h"
#include "base/memory.h"
#include "report/json.h"
#include "report/overview.h"
#include "report/summary.h"
#include "report/vm.h"

const View report_views[] = {
    {"summary", "the hot path, your costliest lines, and what stands out", view_flat,
     SUMMARY_GRAPH_ROWS, SORT_SELF, true, true},
    {"flat", "functions, with margins of error", view_flat, 30, SORT_SELF, true, true},
    {"tree", "the call tree", view_tree, 0, SORT_TOTAL, true, false},
    {"callers", "what calls each function, and what it calls", view_callers, 5, SORT_SELF, true,
     false},
    {"lines", "source lines", view_lines, 30, SORT_SELF, true, false},
    {"mine", "the lines of your code, each with all that it calls in others'", view_mine, 30,
     SORT_SELF, true, false},
    {"packages", "your code, libraries and standard modules", view_packages, 30, SORT_SELF, true,
     false},
    {"layers", "script, runtime, gc, native code and kernel", view_layers, 0, SORT_SELF, false,
     true},
    {"threads", "threads and processes", view_threads, 30, SORT_SELF, false, false},
    {"processes", "each command's runs, and their wall and CPU time", view_processes, 30,
     SORT_TOTAL, false, false},
    {"scopes", "exact counts, times and volumes", view_scopes, 30, SORT_TOTAL, true, false},
    {"measures", "phases, counters, events, gauges and facts", view_measures, 0, SORT_SELF, false,
     false},
    {"vm", "generated code, the VM's own, its memory, collections and events", view_vm, 15,
     SORT_SELF, true, false},
    {"opcodes", "bytecode, summed by opcode", view_opcodes, 30, SORT_SELF, true, false},
    {"addresses", "a histogram of machine addresses", view_addresses, ADDRESSES_SCREENFUL,
     SORT_FILE, true, false},
    {0},
};

void report_write_heading(const Selection *selection, const Terminal *terminal) {
    OWNED_STRING command = describe_command(selection->profile);
    OWNED_STRING description = overview_describe(selection);
    terminal_line(terminal, STYLE_STRONG, command);
    terminal_say(terminal, NULL, "%s", description);
    if (selection->total.value > 0 && selection->total.value != selection->unfiltered.value) {
        terminal_say(
            terminal, NULL, "Shares are of the selected %s, which is %s of the profile.",
            number_amount(selection->total.value, selection->unit).text,
            number_percent(fraction_of(selection->total.value, selection->unfiltered.value)).text);
    }
}

void report_write_warnings(const Selection *selection, const Terminal *terminal) {
    Strings warnings = overview_warnings(selection);
    if (warnings.count > 0) {
        fputc('\n', terminal->stream);
    }
    ARRAY_EACH(warning, &warnings)
        terminal_say(terminal, STYLE_WARNING, "warning: %s", *warning);
    strings_free(&warnings);
}

static void write_section(ViewBuilder *build, const Selection *selection,
                          const ViewOptions *options, const Terminal *terminal) {
    Table table = build(selection, options);
    if (table_row_count(&table) > 0 ||
        (table.footnote &&
         (selection->total.value > 0 || build == view_scopes || build == view_measures))) {
        fputc('\n', terminal->stream);
        table_write_text(&table, terminal);
    }
    table_free(&table);
}

static void write_text(const Selection *selection, const ReportOptions *report, ViewOptions options,
                       FILE *stream) {
    const Terminal terminal = terminal_open(stream);
    options.width = terminal.width;
    report_write_heading(selection, &terminal);
    if (report->view == &report_views[0]) {
        summary_write_text(selection, &options, report->path, &terminal);
        return;
    }
    if (report->view->build == view_vm) {
        vm_write_text(selection, &options, &terminal);
    } else {
        write_section(report->view->build, selection, &options, &terminal);
    }
    report_write_warnings(selection, &terminal);
}

/* JSON keeps the view's usual rows, and gains the details beside them. */
static void put_view(yajl_gen json, const char *key, ViewBuilder *build, const Selection *selection,
                     const ViewOptions *options) {
    ViewOptions usual = *options;
    usual.has_details = false;
    Table table = build(selection, &usual);
    json_table(json, key, &table);
    table_free(&table);
}

static void write_json(const Selection *selection, const View *view, const ViewOptions *options,
                       FILE *stream) {
    yajl_gen json = json_begin_report(selection, stream);
    json_functions(json, selection, options);
    if (view->build == view_vm) {
        vm_write_json(json, selection, options);
    } else if (!view->is_in_every_json) {
        put_view(json, view->name, view->build, selection, options);
    }
    if (view->build == view_processes && options->has_details) {
        put_view(json, "runs", view_runs, selection, options);
    }
    if (view->build == view_mine || view->build == view_packages) {
        json_your_code(json, selection);
    }
    if (view == &report_views[0]) {
        summary_write_json(json, selection);
    }
    json_end(json);
}

size_t report_lines_needed(const ReportOptions *options) {
    if (options->format == REPORT_JSON) {
        return 0;
    }
    if (options->view == &report_views[0]) {
        return options->has_top ? options->top : options->view->text_rows;
    }
    return options->view->build == view_flat ? 1 : 0;
}

void report_write(const Selection *selection, const ReportOptions *options, FILE *stream) {
    const View *view = options->view;
    const bool is_text = options->format == REPORT_TEXT;
    ViewOptions view_options = {.top = is_text ? view->text_rows : 0,
                                .sort = options->has_sort ? options->sort : view->sort,
                                .is_text = is_text,
                                .is_pruned = is_text && !options->has_top,
                                .has_details = options->has_details,
                                .addresses = options->addresses};
    if (options->has_top) {
        view_options.top = options->top;
    }
    if (is_text) {
        write_text(selection, options, view_options, stream);
    } else if (options->format == REPORT_JSON) {
        write_json(selection, view, &view_options, stream);
    } else {
        Table table = view->build(selection, &view_options);
        table_write_csv(&table, stream);
        table_free(&table);
    }
}
