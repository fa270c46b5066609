/* The profile's counts, listings, threads, processes and moments, by column. */
#include "analysis/timeline.h"
#include "analysis/vm.h"
#include "base/memory.h"
#include "page/parts.h"
#include "report/command_lines.h"

static void put_count(Packet *packet, Count count, bool is_volume) {
    if (count.is_known) {
        yajl_gen_integer(packet->json, is_volume ? count.volume : count.calls);
    } else {
        yajl_gen_null(packet->json);
    }
}

static void put_counts_of_functions(Packet *packet, const Selection *selection, bool is_volume) {
    json_open_array(packet->json, is_volume ? "volume" : "calls");
    for (FunctionId id = 0; id < selection->profile->functions.count; id++) {
        put_count(packet, counts_of_function(&selection->counts, id), is_volume);
    }
    yajl_gen_array_close(packet->json);
}

static void put_counts(Packet *packet, const Selection *selection) {
    const Counts *counts = &selection->counts;
    json_open_map(packet->json, "counts");
    put_counts_of_functions(packet, selection, false);
    if (counts->has_volume) {
        put_counts_of_functions(packet, selection, true);
    }
    json_open_array(packet->json, "pairs");
    INTERNER_EACH(id, &counts->edges) {
        const CountedEdge *pair = interner_key(&counts->edges, id);
        json_open_array(packet->json, NULL);
        yajl_gen_integer(packet->json, pair->outer);
        yajl_gen_integer(packet->json, pair->function);
        yajl_gen_integer(packet->json, counts_of_edge(counts, pair->outer, pair->function).calls);
        yajl_gen_array_close(packet->json);
    }
    yajl_gen_array_close(packet->json);
    yajl_gen_map_close(packet->json);
}

/* Unlike a name, it keeps its tabs. */
static void put_source(Packet *packet, const char *text) {
    json_text(packet->json, text);
}

static void put_listings(Packet *packet, const Selection *selection) {
    const Profile *profile = selection->profile;
    json_open_map(packet->json, "files");
    INTERNER_EACH(id, &profile->strings) {
        if (selection->labels.files[id]) {
            OWNED_STRING key = memory_format("%u", id);
            put_named(packet, key, selection->labels.files[id]);
        }
    }
    yajl_gen_map_close(packet->json);
    json_open_map(packet->json, "source");
    PUT_NUMBERS(packet, "file", &profile->source, row->file);
    PUT_NUMBERS(packet, "line", &profile->source, row->line);
    PUT_TEXTS(packet, "text", &profile->source, profile_string(profile, row->text), put_source);
    yajl_gen_map_close(packet->json);
    json_open_map(packet->json, "instructions");
    PUT_NUMBERS(packet, "function", &profile->instructions, row->function);
    PUT_NUMBERS(packet, "offset", &profile->instructions, row->offset);
    PUT_NUMBERS(packet, "line", &profile->instructions, row->line);
    PUT_NAMES(packet, "opcode", &profile->instructions, profile_string(profile, row->opcode));
    PUT_NAMES(packet, "operands", &profile->instructions, profile_string(profile, row->operands));
    yajl_gen_map_close(packet->json);
}

static void put_threads(Packet *packet, const Profile *profile) {
    uint32_t *processes = timeline_processes(profile);
    json_open_map(packet->json, "threads");
    PUT_NUMBERS(packet, "process", &profile->threads, processes[row - profile->threads.items]);
    free(processes);
    PUT_NUMBERS(packet, "pid", &profile->threads, row->pid);
    PUT_NUMBERS(packet, "tid", &profile->threads, row->tid);
    PUT_NEW_NAMES(packet, "name", &profile->threads,
                  timeline_thread_name(profile, row - profile->threads.items));
    yajl_gen_map_close(packet->json);
}

/* It is empty if the whole line is short enough. */
static void put_short_arguments(Packet *packet, const CommandLines *lines, const Process *process) {
    enum { TABLE_COLUMNS = 36 };
    OWNED_STRING line = command_lines_shorten(lines, process, TABLE_COLUMNS);
    put_name(packet, strcmp(line, profile_string(lines->profile, process->arguments)) ? line : "");
}

static void put_processes(Packet *packet, const Profile *profile) {
    CommandLines lines = command_lines_index(profile);
    json_open_map(packet->json, "processes");
    PUT_NUMBERS(packet, "pid", &profile->processes, row->pid);
    PUT_NUMBERS(packet, "start", &profile->processes, row->start);
    PUT_NUMBERS(packet, "duration", &profile->processes, row->duration);
    PUT_NAMES(packet, "command", &profile->processes, profile_string(profile, row->command));
    PUT_NUMBERS(packet, "cpu", &profile->processes, row->cpu_time);
    PUT_NAMES(packet, "arguments", &profile->processes, profile_string(profile, row->arguments));
    json_open_array(packet->json, "shortArguments");
    ARRAY_EACH(process, &profile->processes)
        put_short_arguments(packet, &lines, process);
    yajl_gen_array_close(packet->json);
    yajl_gen_map_close(packet->json);
    command_lines_free(&lines);
}

static void put_moments(Packet *packet, const Selection *selection) {
    const Profile *profile = selection->profile;
    ARRAY(Moment) kept = {0};
    ARRAY_EACH(moment, &profile->moments) {
        if (timeline_keeps(selection, moment)) {
            ARRAY_PUSH(&kept, *moment);
        }
    }
    json_open_map(packet->json, "measures");
    PUT_NAMES(packet, "name", &profile->measures, profile_string(profile, row->name));
    PUT_NAMES(packet, "unit", &profile->measures,
              measure_is_size(profile_string(profile, row->name)) ? "bytes" : "count");
    PUT_NUMBERS(packet, "isPhase", &profile->measures, row->kind == SEAM_MEASURE_PHASE);
    PUT_NUMBERS(packet, "layer", &profile->measures, row->layer);
    yajl_gen_map_close(packet->json);
    json_open_map(packet->json, "moments");
    PUT_STEPS(packet, "time", &kept, row->time);
    PUT_NUMBERS(packet, "value", &kept, row->value);
    PUT_NUMBERS(packet, "measure", &kept, row->measure);
    PUT_NUMBERS(packet, "thread", &kept, row->thread);
    yajl_gen_map_close(packet->json);
    ARRAY_FREE(&kept);
}

void put_tables(Packet *packet, const Selection *selection) {
    put_counts(packet, selection);
    put_listings(packet, selection);
    put_threads(packet, selection->profile);
    put_processes(packet, selection->profile);
    put_moments(packet, selection);
}
