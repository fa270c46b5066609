#include "formats/json/v8_tree.h"

V8Tree v8_tree_begin(Import *import, const JsonTape *tape) {
    return (V8Tree){.import = import, .tape = tape, .ids = INTERNER_OF(uint32_t)};
}

void v8_tree_free(V8Tree *tree) {
    ARRAY_FREE(&tree->nodes);
    ARRAY_FREE(&tree->samples);
    interner_free(&tree->ids);
}

bool v8_tree_import(const Bytes *contents, Import *import, bool (*read)(V8Tree *, Error *),
                    Error *error) {
    JsonTape tape = {0};
    V8Tree tree = v8_tree_begin(import, &tape);
    const bool is_read = json_parse(contents, &tape, error) && read(&tree, error);
    v8_tree_free(&tree);
    json_free(&tape);
    return is_read;
}

static void add_node(V8Tree *tree, const Json *source, uint32_t parent) {
    const int64_t id = json_integer_or(tree->tape, source, "id", -1);
    const Json *lines = json_member(tree->tape, source, "positionTicks");
    ARRAY_PUSH(&tree->nodes, (V8Node){.source = source,
                                      .parent = parent,
                                      .lines = lines,
                                      .next_line = json_first(lines, JSON_ARRAY)});
    *(uint32_t *)interner_put(&tree->ids, &id, sizeof id) = tree->nodes.count;
}

static bool find_node(const V8Tree *tree, const Json *id, uint32_t *node, Error *error) {
    int64_t number = 0;
    const uint32_t *found = json_decimal(tree->tape, id, 0, &number)
                                ? interner_get(&tree->ids, &number, sizeof number)
                                : NULL;
    *node = found ? *found : 0;
    return found || JSON_FAIL(tree->tape, id, error, "there is no node \"%.*s\"",
                              SPAN_EXCERPT(json_span(tree->tape, id)));
}

bool v8_tree_add_nodes(V8Tree *tree, const Json *nodes, Error *error) {
    JSON_EACH(node, nodes) {
        add_node(tree, node, 0);
        if (!json_is(json_member(tree->tape, node, "callFrame"), JSON_OBJECT)) {
            return JSON_FAIL(tree->tape, node, error, "a node has no \"callFrame\"");
        }
        if (interner_count(&tree->ids) < tree->nodes.count) {
            return JSON_FAIL(tree->tape, node, error, "two nodes have the same id");
        }
    }
    return true;
}

void v8_tree_add_head(V8Tree *tree, const Json *head) {
    add_node(tree, head, 0);
    for (uint32_t parent = 1; parent <= tree->nodes.count; parent++) {
        const Json *children =
            json_member(tree->tape, tree->nodes.items[parent - 1].source, "children");
        JSON_EACH(child, children)
            add_node(tree, child, parent);
    }
}

bool v8_tree_add_samples(V8Tree *tree, const Json *ids, const Json *times, bool are_deltas,
                         Error *error) {
    const Json *time = json_first(times, JSON_ARRAY);
    tree->has_times |= time != NULL;
    JSON_EACH(id, ids) {
        int64_t value = 0;
        if (tree->has_times &&
            (!json_decimal(tree->tape, time, 3, &value) ||
             __builtin_add_overflow(are_deltas ? tree->clock : 0, value, &tree->clock) ||
             tree->clock < 0)) {
            return JSON_FAIL(tree->tape, time ? time : id, error, "a sample has no valid time");
        }
        ARRAY_PUSH(&tree->samples, (V8Sample){tree->clock, id});
        time = json_next(times, time);
    }
    return true;
}

static bool link_node(V8Tree *tree, uint32_t index, Error *error) {
    V8Node *node = &tree->nodes.items[index - 1];
    const Json *parent = json_member(tree->tape, node->source, "parent");
    const Json *children = json_member(tree->tape, node->source, "children");
    JSON_EACH(id, children) {
        uint32_t child = 0;
        if (json_is(id, JSON_OBJECT)) {
            continue;
        }
        if (!find_node(tree, id, &child, error)) {
            return false;
        }
        tree->nodes.items[child - 1].parent = index;
    }
    return !json_is(parent, JSON_NUMBER) || find_node(tree, parent, &node->parent, error);
}

static SeamLayer layer_of(Span name, bool has_source) {
    return span_equals(name, "(garbage collector)") ? SEAM_LAYER_GC
           : span_equals(name, "(idle)")            ? SEAM_LAYER_WAIT
           : has_source                             ? SEAM_LAYER_SCRIPT
                                                    : SEAM_LAYER_RUNTIME;
}

/* A "callFrame" counts lines from zero. The older shape has none, and counts from one. */
static Function function_of(const V8Tree *tree, const Json *node) {
    const Json *call_frame = json_member(tree->tape, node, "callFrame");
    const Json *frame = call_frame ? call_frame : node;
    const Span name = json_text_of(tree->tape, frame, "functionName");
    Span url = json_text_of(tree->tape, frame, "url");
    const int64_t number = json_integer_or(tree->tape, frame, "lineNumber", -1);
    const uint32_t line = number >= 0 && number < UINT32_MAX ? number + (call_frame != NULL) : 0;
    span_take(&url, "file://");
    return (Function){.name = import_string(tree->import, name),
                      .file = import_string(tree->import, url),
                      .line = line,
                      .variant = (uint32_t)json_integer_or(tree->tape, frame, "columnNumber", 0),
                      .layer = layer_of(name, line || !span_is_empty(url))};
}

/* Its parent has been placed. The root is no frame. */
static bool place_node(V8Tree *tree, V8Node *node, Error *error) {
    Import *import = tree->import;
    const Function function = function_of(tree, node->source);
    node->is_placed = true;
    if (!node->parent && strcmp(profile_string(import->profile, function.name), "(root)") == 0) {
        return true;
    }
    const Location location = import_location(import, import_function(import, function), 0);
    node->stack = node->parent ? tree->nodes.items[node->parent - 1].stack : 0;
    return import_push(import, &node->stack, &location, error) ||
           json_blame(tree->tape, node->source, error);
}

bool v8_tree_place(V8Tree *tree, Error *error) {
    ARRAY(uint32_t) path = {0};
    bool is_placed = true;
    for (uint32_t index = 1; index <= tree->nodes.count && is_placed; index++) {
        for (uint32_t at = index; is_placed && at && !tree->nodes.items[at - 1].is_placed;) {
            V8Node *node = &tree->nodes.items[at - 1];
            is_placed = !node->is_on_path ||
                        JSON_FAIL(tree->tape, node->source, error, "a node is its own ancestor");
            node->is_on_path = true;
            ARRAY_PUSH(&path, at);
            at = node->parent;
        }
        while (is_placed && path.count > 0) {
            is_placed = place_node(tree, &tree->nodes.items[path.items[--path.count] - 1], error);
        }
    }
    ARRAY_FREE(&path);
    return is_placed;
}

/* The node's stack, at the next of its lines that has a sample left. */
static StackId take_tick(V8Tree *tree, V8Node *node) {
    Import *import = tree->import;
    while (node->stack && node->ticks_left <= 0 && node->next_line) {
        Error impossible;
        Location location = *profile_leaf(import->profile, node->stack);
        location.line = (uint32_t)json_integer_or(tree->tape, node->next_line, "line", 0);
        node->ticks_left = json_integer_or(tree->tape, node->next_line, "ticks", 0);
        node->next_line = json_next(node->lines, node->next_line);
        node->line_stack = import->profile->stacks.items[node->stack].parent;
        import_push(import, &node->line_stack, &location, &impossible);
    }
    if (node->ticks_left <= 0) {
        return import_rooted(import, node->stack);
    }
    node->ticks_left--;
    return node->line_stack;
}

static int compare_samples(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const V8Sample *)left)->time, ((const V8Sample *)right)->time);
}

/* A sample lasts until the next. The last lasts until the end, or as long as the one before. */
static int64_t end_of(const V8Tree *tree, const V8Sample *sample) {
    int64_t end = tree->end;
    if (sample != ARRAY_LAST(&tree->samples)) {
        return sample[1].time;
    }
    if (end <= sample->time &&
        (tree->samples.count == 1 ||
         __builtin_add_overflow(sample->time, sample->time - sample[-1].time, &end))) {
        return sample->time;
    }
    return end;
}

static bool add_samples(V8Tree *tree, size_t dataset, Error *error) {
    ARRAY_SORT(&tree->samples, compare_samples, NULL);
    ARRAY_EACH(sample, &tree->samples) {
        uint32_t node = 0;
        if (!find_node(tree, sample->node, &node, error)) {
            return false;
        }
        const int64_t end = tree->has_times ? end_of(tree, sample) : 0;
        const Entry entry = {.time = end,
                             .value = tree->has_times ? end - sample->time : 1,
                             .thread = tree->thread,
                             .stack = take_tick(tree, &tree->nodes.items[node - 1]),
                             .samples = 1};
        if (!import_entry(tree->import, dataset, entry, error)) {
            return json_blame(tree->tape, sample->node, error);
        }
    }
    return true;
}

/* Without a list of samples, each node still has their number. */
static bool add_hits(V8Tree *tree, size_t dataset, Error *error) {
    ARRAY_EACH(node, &tree->nodes) {
        const int64_t hits = json_integer_or(tree->tape, node->source, "hitCount", 0);
        if (hits == 0) {
            continue;
        }
        const Entry entry = {.value = hits,
                             .thread = tree->thread,
                             .stack = import_rooted(tree->import, node->stack),
                             .samples = hits <= UINT32_MAX ? (uint32_t)hits : 0};
        if (!import_entry(tree->import, dataset, entry, error)) {
            return json_blame(tree->tape, node->source, error);
        }
    }
    return true;
}

bool v8_tree_finish(V8Tree *tree, Error *error) {
    size_t dataset = 0;
    tree->has_times &= tree->samples.count > 0;
    for (uint32_t index = 1; index <= tree->nodes.count; index++) {
        if (!link_node(tree, index, error)) {
            return false;
        }
    }
    return v8_tree_place(tree, error) &&
           import_dataset(tree->import, span_of(tree->has_times ? "wall" : "samples"),
                          span_of(tree->has_times ? "nanoseconds" : "count"), &dataset, error) &&
           (tree->samples.count > 0 ? add_samples : add_hits)(tree, dataset, error);
}
