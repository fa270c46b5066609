/* Each metric's entries, summed over short ticks of time. */
#include "analysis/window.h"
#include "page/parts.h"
#include "report/overview.h"

/* Several to a pixel of the widest screen. More would only make the page larger. */
enum { MOST_TICKS = 10000 };

typedef ARRAY(Entry) Entries;

/* A round number, so that a range can be given to --from and --to just as the page shows it. */
static int64_t choose_tick(const Profile *profile) {
    int64_t end = profile->recording.duration;
    ARRAY_EACH(dataset, &profile->datasets) {
        ARRAY_EACH(entry, &dataset->entries)
            end = MAX(end, entry->time);
    }
    int64_t tick = 1;
    while (end / tick >= MOST_TICKS) {
        tick *= 10;
    }
    return tick;
}

static int compare_entries(const void *left, const void *right, void *context) {
    (void)context;
    const Entry *a = left;
    const Entry *b = right;
    int order = COMPARE(a->thread, b->thread);
    order = order ? order : COMPARE(a->time, b->time);
    return order ? order : COMPARE(a->stack, b->stack);
}

/* Whether entries without samples are spans, which a range cuts as window_prepare does. */
static bool has_spans(const Selection *selection) {
    return dataset_has_times(selection->dataset) && selection->profile->recording.origin &&
           unit_is_time(selection->unit);
}

/* A span is split where its first tick ends, so that the rest starts exactly on the next. */
static Entries list_entries(const Selection *selection, int64_t tick) {
    const bool splits = has_spans(selection);
    Entries entries = {0};
    ARRAY_EACH(entry, &selection->dataset->entries) {
        const int64_t value = selection_value(selection, entry);
        if (value == 0) {
            continue;
        }
        const int64_t room = splits && !entry->samples ? tick - entry->time % tick : value;
        const Entry first = {entry->time / tick, MIN(value, room), entry->thread, entry->stack,
                             entry->samples};
        ARRAY_PUSH(&entries, first);
        if (value > room) {
            ARRAY_PUSH(&entries,
                       (Entry){first.time + 1, value - room, first.thread, first.stack, 0});
        }
    }
    return entries;
}

/* A sum of spans must not seem to reach into the next tick. */
static bool can_add(const Entry *sum, const Entry *entry, int64_t tick) {
    return compare_entries(sum, entry, NULL) == 0 && !sum->samples == !entry->samples &&
           (entry->samples ? entry->samples <= UINT32_MAX - sum->samples
                           : entry->value <= tick - sum->value);
}

/* Their times are in ticks. The caller frees the array. */
static Entries sum_entries(const Selection *selection, int64_t tick) {
    Entries entries = list_entries(selection, tick);
    ARRAY_SORT(&entries, compare_entries, NULL);
    size_t count = 0;
    ARRAY_EACH(entry, &entries) {
        Entry *last = count > 0 ? &entries.items[count - 1] : NULL;
        if (last && can_add(last, entry, tick)) {
            last->value += entry->value;
            last->samples += entry->samples;
        } else {
            entries.items[count++] = *entry;
        }
    }
    entries.count = count;
    return entries;
}

static void put_graph(Packet *packet, const Selection *selection) {
    const Graph *graph = &selection->graph;
    json_open_map(packet->json, "graph");
    PUT_NUMBERS(packet, "total", &selection->profile->functions,
                graph->nodes[row - selection->profile->functions.items].total);
    PUT_NUMBERS(packet, "site", &graph->edges, row->site);
    PUT_NUMBERS(packet, "callee", &graph->edges, row->callee);
    PUT_NUMBERS(packet, "value", &graph->edges, row->value);
    PUT_NUMBERS(packet, "calls", &graph->edges, row->calls);
    yajl_gen_map_close(packet->json);
}

static void put_metric(Packet *packet, const Selection *selection, int64_t tick, const char *path) {
    char *description = overview_describe(selection);
    Entries entries = sum_entries(selection, tick);
    yajl_gen_map_open(packet->json);
    put_named(packet, "name", selection->metric);
    put_named(packet, "unit", selection->unit);
    put_named(packet, "description", description);
    json_boolean(packet->json, "isTimed",
                 entries.count > 0 && dataset_has_times(selection->dataset));
    json_boolean(packet->json, "hasSpans", has_spans(selection));
    json_integer(packet->json, "unfiltered", selection->unfiltered.value);
    json_integer(packet->json, "decimals", unit_decimals(selection->unit));
    put_warnings(packet, overview_warnings(selection));
    PUT_STEPS(packet, "thread", &entries, row->thread);
    PUT_STEPS(packet, "tick", &entries, row->time);
    PUT_STEPS(packet, "stack", &entries, row->stack);
    PUT_NUMBERS(packet, "value", &entries, row->value);
    PUT_NUMBERS(packet, "samples", &entries, row->samples);
    put_summary(packet, selection, path);
    if (selection->graph.nodes) {
        put_graph(packet, selection);
    } else if (selection->dataset->shape == SHAPE_STACKS && selection->dataset->edges.count > 0) {
        const Profile *profile = selection->profile;
        int64_t *cut = selection_cut_costs(selection);
        PUT_NUMBERS(packet, "cut", &profile->functions, cut[row - profile->functions.items]);
        free(cut);
    }
    yajl_gen_map_close(packet->json);
    ARRAY_FREE(&entries);
    free(description);
}

void put_metrics(Packet *packet, const Selection *selection, const char *path) {
    const Profile *profile = selection->profile;
    const int64_t tick = choose_tick(profile);
    json_integer(packet->json, "tick", tick);
    json_integer(packet->json, "duration", profile->recording.duration);
    json_open_array(packet->json, "metrics");
    ARRAY_EACH(dataset, &profile->datasets) {
        Selection derived;
        if (selection_derive(selection, profile_string(profile, dataset->metric), &derived)) {
            /* The commands of its findings must name it. */
            if (strcmp(derived.metric, selection->metric) != 0) {
                derived.filter.metric = derived.metric;
            }
            put_metric(packet, &derived, tick, path);
            selection_free_derived(&derived);
        }
    }
    if (selection->counts_samples) {
        put_metric(packet, selection, tick, path);
    }
    yajl_gen_array_close(packet->json);
}
