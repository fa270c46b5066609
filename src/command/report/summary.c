#include "report/summary.h"

#include "base/memory.h"
#include "report/findings.h"
#include "report/json.h"
#include "report/report.h"

enum { COMMAND_ROWS = 3, MEASURE_ROWS = 4 };

/* Less than this part of the whole is not worth a word. */
enum { LEAST_PART = 100, LEAST_PART_OF_LAYER = 30 };

typedef struct SummaryWriter {
    const Terminal *terminal;
    const ViewOptions *options;
    Workload workload;
} SummaryWriter;

/* Returns whether it had any rows. `rows` holds unless the user has asked for a number. */
static bool write_section(const SummaryWriter *writer, ViewBuilder *build, size_t rows) {
    ViewOptions options = *writer->options;
    options.is_brief = true;
    options.top = options.is_pruned ? rows : options.top;
    Table table = build(&writer->workload.working, &options);
    const bool has_rows = table_row_count(&table) > 0;
    if (has_rows) {
        fputc('\n', writer->terminal->stream);
        table_write_text(&table, writer->terminal);
    }
    table_free(&table);
    return has_rows;
}

/* "script 61%, gc 30%, kernel 9%". It takes the layers out of `values`. */
static size_t append_layers(Bytes *line, int64_t values[LAYER_COUNT], int64_t total) {
    size_t count = 0;
    for (;; count++) {
        const uint32_t largest = main_layer(values);
        if (values[largest] <= total / LEAST_PART_OF_LAYER) {
            return count;
        }
        bytes_format(line, "%s%s %.0f%%", count > 0 ? ", " : "", layer_name(largest),
                     100 * fraction_of(values[largest], total));
        values[largest] = 0;
    }
}

static void add_layers(const Selection *selection, Strings *lines) {
    int64_t values[LAYER_COUNT];
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        values[layer] = selection->layers[layer].value;
    }
    Bytes line = {0};
    bytes_append_text(&line, "Layers: ");
    if (append_layers(&line, values, selection->total.value) > 1) {
        ARRAY_PUSH(lines, line.items);
    } else {
        ARRAY_FREE(&line);
    }
}

/* "Set apart: 4 idle threads, with 8.00 s more: Finalizer, pool ×3" */
static void add_threads(const Workload *workload, ThreadRole role, const char *noun,
                        Strings *lines) {
    const Selection *whole = workload->whole;
    Interner names = INTERNER_OF(int64_t);
    int64_t count = 0;
    int64_t total = 0;
    for (ThreadId id = 1; id < whole->profile->threads.count; id++) {
        if (workload->roles[id] == role && whole->threads[id].value > 0) {
            const char *name =
                profile_string(whole->profile, whole->profile->threads.items[id].name);
            size_t length = strlen(name);
            while (length > 1 && strchr("0123456789#-_ ", name[length - 1])) {
                length--; /* a pool's threads differ only in their numbers */
            }
            ++*(int64_t *)interner_put(&names, name, length);
            count++;
            total += whole->threads[id].value;
        }
    }
    if (total > whole->total.value / LEAST_PART) {
        Bytes line = {0};
        bytes_format(&line, "Set apart: %s %s thread%s, with %s more:", number_count(count).text,
                     noun, plural(count), number_amount(total, whole->unit).text);
        INTERNER_EACH(id, &names) {
            const int64_t uses = *(const int64_t *)interner_at(&names, id);
            bytes_format(&line, "%s %s", id > 1 ? "," : "", (const char *)interner_key(&names, id));
            bytes_format(&line, uses > 1 ? " ×%s" : "%.0s", number_count(uses).text);
        }
        ARRAY_PUSH(lines, line.items);
    }
    interner_free(&names);
}

/* "Set apart: idle tasks, with 8.00 s more: listen, Server.serve" */
static void add_idle_tasks(const Workload *workload, Strings *lines) {
    const Selection *whole = workload->whole;
    const Profile *profile = whole->profile;
    Interner names = {0};
    for (StackId id = 1; workload->is_idle_task && id < profile->stacks.count; id++) {
        FunctionId outermost = 0;
        for (StackId at = workload->is_idle_task[id] && whole->stacks[id].value > 0 ? id : 0; at;
             at = profile->stacks.items[at].parent) {
            const FunctionId function = profile_leaf(profile, at)->function;
            const CodeUnit *unit = selection_unit(whole, function);
            if (unit->is_command) {
                break;
            }
            outermost = unit->is_script ? function : outermost;
        }
        if (outermost) {
            interner_add_string(&names, selection_label(whole, outermost)->short_name);
        }
    }
    if (interner_count(&names) > 0) {
        Bytes line = {0};
        bytes_format(
            &line, "Set apart: idle tasks, with %s more:",
            number_amount(whole->total.value - workload->working.total.value, whole->unit).text);
        INTERNER_EACH(id, &names)
            bytes_format(&line, "%s %s", id > 1 ? "," : "", (const char *)interner_key(&names, id));
        ARRAY_PUSH(lines, line.items);
    }
    interner_free(&names);
}

static void write_remarks(const SummaryWriter *writer) {
    enum { WIDEST = 120 };
    Terminal narrowed = *writer->terminal;
    narrowed.width = MIN(narrowed.width, WIDEST);
    Strings lines = {0};
    add_layers(&writer->workload.working, &lines);
    add_threads(&writer->workload, THREAD_HELPER, "VM helper", &lines);
    add_threads(&writer->workload, THREAD_IDLE, "idle", &lines);
    add_idle_tasks(&writer->workload, &lines);
    if (lines.count > 0) {
        fputc('\n', narrowed.stream);
    }
    ARRAY_EACH(line, &lines)
        terminal_line(&narrowed, NULL, *line);
    strings_free(&lines);
}

static void write_findings(const SummaryWriter *writer, const char *path) {
    const Terminal *terminal = writer->terminal;
    Findings findings = findings_compute(&writer->workload, path);
    if (findings.count > 0) {
        fputc('\n', terminal->stream);
    }
    ARRAY_EACH(finding, &findings) {
        terminal_say(terminal, STYLE_STRONG, "%s", finding->text);
        terminal_command(terminal, STYLE_FAINT, finding->command);
    }
    findings_free(&findings);
}

/* Those that an adapter takes from a runtime are in the VM report. */
static bool has_own_measures(const Profile *profile) {
    return profile->runtimes.count == 0 || profile_dataset(profile, "calls");
}

static void write_tables(const SummaryWriter *writer) {
    const Selection *selection = &writer->workload.working;
    const Profile *profile = selection->profile;
    if (selection->dataset->shape != SHAPE_STACKS) {
        write_section(writer, view_flat, SUMMARY_GRAPH_ROWS);
        write_section(writer, view_lines, SUMMARY_GRAPH_ROWS);
        return;
    }
    write_section(writer, view_hot_path, SUMMARY_HOT_PATH_ROWS);
    if (!write_section(writer, view_mine, SUMMARY_LINE_ROWS)) {
        write_section(writer, view_flat, SUMMARY_LINE_ROWS);
    }
    write_section(writer, view_processes, COMMAND_ROWS);
    if (has_own_measures(profile)) {
        write_section(writer, view_measures, MEASURE_ROWS);
    }
}

/* The event loop's hot path says little, so the tables are those of the tasks. */
static void write_for_tasks(const SummaryWriter *writer, const Selection *tasks) {
    SummaryWriter own = {.terminal = writer->terminal, .options = writer->options};
    workload_init(&own.workload, tasks);
    fputc('\n', own.terminal->stream);
    terminal_say(own.terminal, NULL, "Async tasks spent %s, running or waiting (--metric task):",
                 number_time(own.workload.working.total.value).text);
    write_tables(&own);
    write_remarks(&own);
    workload_free(&own.workload);
}

void summary_write_text(const Selection *selection, const ViewOptions *options, const char *path,
                        const Terminal *terminal) {
    SummaryWriter writer = {.terminal = terminal, .options = options};
    Selection tasks;
    workload_init(&writer.workload, selection);
    if (workload_derive_tasks(&writer.workload, &tasks)) {
        write_for_tasks(&writer, &tasks);
        selection_free_derived(&tasks);
    } else {
        write_tables(&writer);
        write_remarks(&writer);
    }
    report_write_warnings(selection, terminal);
    write_findings(&writer, path);
    workload_free(&writer.workload);
}

static void put_threads_apart(yajl_gen json, const Workload *workload) {
    int64_t totals[THREAD_ROLE_COUNT] = {0};
    for (ThreadId id = 1; id < workload->whole->profile->threads.count; id++) {
        totals[workload->roles[id]] += workload->whole->threads[id].value;
    }
    json_open_map(json, "thread_roles");
    json_amount(json, workload->whole, "working", totals[THREAD_WORKING]);
    json_amount(json, workload->whole, "helper", totals[THREAD_HELPER]);
    json_amount(json, workload->whole, "idle", totals[THREAD_IDLE]);
    yajl_gen_map_close(json);
}

void summary_write_json(yajl_gen json, const Selection *selection) {
    if (selection->dataset->shape != SHAPE_STACKS) {
        return;
    }
    Workload workload;
    workload_init(&workload, selection);
    put_threads_apart(json, &workload);
    Table table = view_hot_path(&workload.working, &(ViewOptions){.top = SUMMARY_HOT_PATH_ROWS});
    json_table(json, "hot_path", &table);
    table_free(&table);
    Findings findings = findings_compute(&workload, NULL);
    json_open_array(json, "findings");
    ARRAY_EACH(finding, &findings) {
        yajl_gen_map_open(json);
        json_string(json, "text", finding->text);
        json_string(json, "command", finding->command);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    findings_free(&findings);
    workload_free(&workload);
}
