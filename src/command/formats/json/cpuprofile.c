/* V8's .cpuprofile, with a list of "nodes" or, in the older shape, a tree under "head". */
#include "formats/json/detect.h"
#include "formats/json/readers.h"
#include "formats/json/v8_tree.h"

bool cpuprofile_recognize(const Bytes *contents) {
    return json_format(contents) == JSON_CPUPROFILE;
}

/* The older shape has seconds here, where the newer has microseconds. */
static int64_t time_of(const JsonTape *tape, const char *key, bool is_old) {
    int64_t time = 0;
    const bool is_known =
        json_decimal(tape, json_member(tape, tape->values.items, key), is_old ? 9 : 3, &time);
    return is_known && time > 0 ? time : 0;
}

static bool read_profile(V8Tree *tree, Error *error) {
    const JsonTape *tape = tree->tape;
    const Json *root = tape->values.items;
    const Json *nodes = json_member(tape, root, "nodes");
    const Json *head = json_member(tape, root, "head");
    const Json *deltas = json_member(tape, root, "timeDeltas");
    const Json *times = deltas ? deltas : json_member(tape, root, "timestamps");
    int64_t start = tree->clock = time_of(tape, "startTime", !nodes);
    const int64_t end = time_of(tape, "endTime", !nodes);
    /* Only deltas are sure to be on the same clock as the start and the end. */
    tree->end = deltas ? end : 0;
    tree->import->profile->recording.duration = end > start ? end - start : 0;
    tree->thread = import_only_thread(tree->import);
    if (!json_is(nodes, JSON_ARRAY) && !json_is(head, JSON_OBJECT)) {
        return JSON_FAIL(tape, nodes ? nodes : head, error, "expected a list of nodes, or a tree");
    }
    if (!nodes) {
        v8_tree_add_head(tree, head);
    }
    if (!v8_tree_add_nodes(tree, nodes, error) ||
        !v8_tree_add_samples(tree, json_member(tape, root, "samples"), times, deltas, error) ||
        !v8_tree_finish(tree, error)) {
        return false;
    }
    if (tree->has_times && !deltas) {
        start = tree->samples.items[0].time;
        tree->import->profile->recording.duration = tree->import->totals.items[0];
    }
    import_order_timeline(tree->import, start);
    return true;
}

bool cpuprofile_import(const Bytes *contents, Import *import, Error *error) {
    return v8_tree_import(contents, import, read_profile, error);
}
