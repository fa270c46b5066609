/* What `seam diff` finds, for each metric that all runs have, with and without the VM's frames. */
#include "base/memory.h"
#include "diff/change_tree.h"
#include "diff/diff.h"
#include "page/parts.h"

static void put_change(Packet *packet, const char *key, const Change *change, Tolerance tolerance) {
    json_open_array(packet->json, key);
    json_number(packet->json, NULL, "%.17Lg", change->before.mean);
    json_number(packet->json, NULL, "%.17Lg", change->after.mean);
    yajl_gen_bool(packet->json, verdict_is_real(change_verdict(change, tolerance)));
    json_number(packet->json, NULL, "%.6g", change_margin(change, tolerance));
    yajl_gen_array_close(packet->json);
}

static void put_tree(Packet *packet, const Comparison *comparison, bool is_inverted) {
    ChangeTree tree = change_tree_compute(comparison, is_inverted);
    json_open_map(packet->json, is_inverted ? "invertedTree" : "tree");
    PUT_NUMBERS(packet, "parent", &tree, row->parent);
    PUT_NUMBERS(packet, "number", &tree, row->number);
    json_open_array(packet->json, "total");
    ARRAY_EACH(node, &tree) {
        /* What holds all of the cost must get the whole's verdict. */
        const bool is_whole = node->total.before.mean == comparison->whole.before.mean &&
                              node->total.after.mean == comparison->whole.after.mean;
        put_change(packet, NULL, &node->total,
                   is_whole ? comparison->whole_tolerance : comparison->tolerance);
    }
    yajl_gen_array_close(packet->json);
    yajl_gen_map_close(packet->json);
    ARRAY_FREE(&tree);
}

/* A pattern need not match in each run. Where it does not, that run lists nothing. */
static bool is_listed(const Page *page, size_t run, FunctionId function) {
    bool has_pattern = false;
    for (size_t i = 0; i < page->run_count; i++) {
        has_pattern |= page->runs[i].is_listed != NULL;
    }
    return page->runs[run].is_listed ? page->runs[run].is_listed[function] : !has_pattern;
}

static void put_function(Packet *packet, const Page *page, const Comparison *comparison,
                         const FunctionChange *row) {
    const size_t run = row->run - comparison->runs;
    const Label *label = selection_label(row->run, row->function);
    yajl_gen_map_open(packet->json);
    json_integer(packet->json, "number", comparison->matching.numbers[run][row->function]);
    json_known(packet->json, "function", run == comparison->run_count - 1 ? row->function : 0);
    put_named(packet, "name", label->name);
    OWNED_STRING short_name = page_short_name(label);
    put_named(packet, "shortName", short_name);
    put_named(packet, "place", label->place);
    json_integer(packet->json, "layer", row->run->profile->functions.items[row->function].layer);
    json_boolean(packet->json, "isListed", is_listed(page, run, row->function));
    json_boolean(packet->json, "isInBase", row->is_in_base);
    json_boolean(packet->json, "isInNew", row->is_in_new);
    put_change(packet, "self", &row->self, comparison->tolerance);
    put_change(packet, "total", &row->total, comparison->tolerance);
    yajl_gen_map_close(packet->json);
}

static void put_comparison(Packet *packet, const Page *page, const Selection *runs) {
    Diff diff = {.paths = page->paths};
    const Comparison *comparison = &diff.comparison;
    comparison_init(&diff.comparison, runs, page->base_count, page->run_count, false,
                    GROUPING_FUNCTIONS);
    yajl_gen_map_open(packet->json);
    put_named(packet, "metric", runs->metric);
    json_boolean(packet->json, "withVm", runs->filter.with_internal);
    put_warnings(packet, diff_warnings(&diff));
    put_change(packet, "whole", &comparison->whole, comparison->whole_tolerance);
    json_open_array(packet->json, "layers");
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        put_change(packet, NULL, &comparison->layers[layer], comparison->tolerance);
    }
    yajl_gen_array_close(packet->json);
    json_open_array(packet->json, "functions");
    ARRAY_EACH(function, &comparison->functions)
        put_function(packet, page, comparison, function);
    yajl_gen_array_close(packet->json);
    put_tree(packet, comparison, false);
    put_tree(packet, comparison, true);
    yajl_gen_map_close(packet->json);
    comparison_free(&diff.comparison);
}

static void compare_metric(Packet *packet, const Page *page, const char *metric, bool with_vm) {
    Selection *runs = memory_allocate(page->run_count, sizeof *runs);
    bool is_common = true;
    for (size_t run = 0; run < page->run_count && is_common; run++) {
        Filter filter = page->runs[run].filter;
        Error ignored;
        filter.metric = metric;
        filter.function = filter.file = filter.package = NULL; /* the trees need every function */
        filter.with_internal = with_vm;
        is_common = selection_init(&runs[run], page->runs[run].profile, &filter, &ignored) &&
                    strcmp(runs[run].unit, runs->unit) == 0;
    }
    if (is_common) {
        put_comparison(packet, page, runs);
    }
    for (size_t run = 0; run < page->run_count; run++) {
        selection_free(&runs[run]);
    }
    free(runs);
}

static bool has_vm_frames(const Page *page) {
    for (size_t run = 0; run < page->run_count; run++) {
        ARRAY_EACH(location, &page->runs[run].profile->locations) {
            if (location->is_internal) {
                return true;
            }
        }
    }
    return false;
}

static void put_paths(Packet *packet, const char *key, char *const *paths, size_t count) {
    json_open_array(packet->json, key);
    for (size_t i = 0; i < count; i++) {
        put_name(packet, paths[i]);
    }
    yajl_gen_array_close(packet->json);
}

void put_changes(Packet *packet, const Page *page) {
    if (page->base_count > 0) {
        json_open_map(packet->json, "runs");
        put_paths(packet, "base", page->paths, page->base_count);
        put_paths(packet, "new", page->paths + page->base_count,
                  page->run_count - page->base_count);
        yajl_gen_map_close(packet->json);
    }
    const Selection *last = &page->runs[page->run_count - 1];
    json_open_array(packet->json, "comparisons");
    for (int with_vm = 0; page->base_count > 0 && with_vm <= has_vm_frames(page); with_vm++) {
        ARRAY_EACH(dataset, &last->profile->datasets)
            compare_metric(packet, page, profile_string(last->profile, dataset->metric), with_vm);
        if (last->counts_samples) {
            compare_metric(packet, page, last->metric, with_vm);
        }
    }
    yajl_gen_array_close(packet->json);
}
