/* What the first screen of `seam report` says about one metric. */
#include "report/summary.h"

#include "analysis/hot_path.h"
#include "base/memory.h"
#include "page/parts.h"
#include "report/findings.h"

static void put_findings(Packet *packet, const Workload *workload, const char *path) {
    Findings findings = findings_compute(workload, path);
    json_open_array(packet->json, "findings");
    ARRAY_EACH(finding, &findings) {
        yajl_gen_map_open(packet->json);
        put_named(packet, "text", finding->text);
        put_named(packet, "command", finding->command);
        yajl_gen_map_close(packet->json);
    }
    yajl_gen_array_close(packet->json);
    findings_free(&findings);
}

static void put_hot_path(Packet *packet, const Selection *working) {
    HotPath path = hot_path_compute(working, SUMMARY_HOT_PATH_ROWS);
    json_open_map(packet->json, "hotPath");
    PUT_NUMBERS(packet, "depth", &path, row->last.depth);
    PUT_NUMBERS(packet, "first", &path, row->first.function);
    PUT_NUMBERS(packet, "function", &path, row->last.function);
    PUT_NUMBERS(packet, "length", &path, row->length);
    PUT_NUMBERS(packet, "total", &path, row->last.total);
    yajl_gen_map_close(packet->json);
    ARRAY_FREE(&path);
}

static void put_lines(Packet *packet, const Selection *working) {
    Mine mine = mine_compute(working, NULL);
    mine.lines.count = MIN(mine.lines.count, SUMMARY_LINE_ROWS);
    json_open_map(packet->json, "lines");
    PUT_NUMBERS(packet, "function", &mine.lines, row->key.function);
    PUT_NUMBERS(packet, "file", &mine.lines, row->key.file);
    PUT_NUMBERS(packet, "line", &mine.lines, row->key.line);
    PUT_NUMBERS(packet, "own", &mine.lines, row->own.value);
    PUT_NEW_NAMES(packet, "mostlyIn", &mine.lines, page_destination(working, row->mostly_in));
    yajl_gen_map_close(packet->json);
    ARRAY_FREE(&mine.lines);
}

void put_summary(Packet *packet, const Selection *selection, const char *path) {
    const Profile *profile = selection->profile;
    const bool has_stacks = selection->dataset->shape == SHAPE_STACKS;
    Workload workload;
    workload_init(&workload, selection);
    PUT_NUMBERS(packet, "roles", &profile->threads,
                has_stacks ? workload.roles[row - profile->threads.items] : THREAD_WORKING);
    if (has_stacks) {
        json_open_map(packet->json, "summary");
        json_integer(packet->json, "total", workload.working.total.value);
        put_findings(packet, &workload, path);
        put_hot_path(packet, &workload.working);
        put_lines(packet, &workload.working);
        yajl_gen_map_close(packet->json);
    }
    workload_free(&workload);
}
