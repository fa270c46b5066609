#include "formats/callgrind/call_graph.h"

#include "base/memory.h"
#include "formats/callgrind/call_graph_folding.h"

void call_graph_init(CallGraph *graph, Import *import, size_t places) {
    *graph = (CallGraph){.import = import,
                         .later_symbols = INTERNER_OF(uint32_t),
                         .block.places = INTERNER_OF(LocationId),
                         .folding = folding_begin(import->needs.dearest_lines),
                         .repeated_places = INTERNER_OF(LocationId),
                         .repeated_edges = INTERNER_OF(uint32_t)};
    ARRAY_PUSH(&graph->symbols, (GraphSymbol){0});
    /* Room costs nothing until it is used, and growing would break up its huge pages. */
    ARRAY_RESERVE(&graph->edges, places / 4);
    if (!import->needs.dearest_lines) {
        ARRAY_RESERVE(&import->profile->locations, places);
        ARRAY_RESERVE(&graph->threads, places);
        ARRAY_RESERVE(&graph->self[0], places);
    }
    ARRAY_PUSH(&graph->threads, 0);
    ARRAY_PUSH(&graph->edges, (GraphEdge){0});
}

void call_graph_free(CallGraph *graph) {
    ARRAY_FREE(&graph->symbols);
    ARRAY_FREE(&graph->first_symbols);
    interner_free(&graph->later_symbols);
    ARRAY_FREE(&graph->threads);
    ARRAY_FREE(&graph->edges);
    interner_free(&graph->block.places);
    folding_free(&graph->folding);
    interner_free(&graph->repeated_places);
    interner_free(&graph->repeated_edges);
    for (size_t i = 0; i < IMPORT_MAX_METRICS; i++) {
        ARRAY_FREE(&graph->self[i]);
        ARRAY_FREE(&graph->inclusive[i]);
    }
}

/* This file finds its own rows: the builder's index of them would double time and memory. */
static FunctionId add_function(Import *import, const GraphName *name) {
    const Span file = span_of(profile_string(import->profile, name->file));
    const bool is_builtin = span_equals(file, "php:internal");
    const ModuleId module =
        name->object ? builder_module(&import->builder, &(Module){.path = name->object}) : 0;
    ARRAY_PUSH(
        &import->profile->functions,
        (Function){.name = name->name ? name->name : profile_add_string(import->profile, "???"),
                   .file = is_builtin ? 0 : name->file,
                   .module = module,
                   .layer = is_builtin ? SEAM_LAYER_RUNTIME : import_layer_of_file(file)});
    return import->profile->functions.count - 1;
}

static uint32_t find_symbol(CallGraph *graph, const GraphName *name) {
    uint32_t *id = ARRAY_AT(&graph->first_symbols, name->name);
    if (*id && memcmp(&graph->symbols.items[*id].name, name, sizeof *name) != 0) {
        id = interner_put(&graph->later_symbols, name, sizeof *name);
    }
    if (!*id) {
        *id = graph->symbols.count;
        ARRAY_PUSH(&graph->symbols, (GraphSymbol){.name = *name});
    }
    return *id;
}

static bool is_repeating(const CallGraph *graph) {
    return graph->symbols.items[graph->block.symbol].is_repeated;
}

static void begin_block(CallGraph *graph, uint32_t id) {
    GraphSymbol *symbol = &graph->symbols.items[id];
    folding_end_block(graph);
    symbol->is_repeated = symbol->function != 0;
    if (symbol->is_repeated) {
        folding_undo(graph, symbol->function);
    }
    graph->block.symbol = id;
    graph->block.first_place = graph->import->profile->locations.count;
    graph->block.first_edge = graph->edges.count;
    if (interner_count(&graph->block.places) > 0) {
        interner_free(&graph->block.places);
    }
}

FunctionId call_graph_function(CallGraph *graph, const GraphName *name) {
    const uint32_t id = find_symbol(graph, name);
    FunctionId *function = &graph->symbols.items[id].function;
    begin_block(graph, id);
    if (!*function) {
        *function = add_function(graph->import, name);
    }
    return *function;
}

void call_graph_repeat_function(CallGraph *graph) {
    begin_block(graph, graph->block.symbol);
}

static LocationId add_place(CallGraph *graph, const GraphPlace *place) {
    Profile *profile = graph->import->profile;
    const LocationId id = profile->locations.count;
    Function *function = &profile->functions.items[place->function];
    ARRAY_RESERVE(&profile->locations, id + 1);
    Location *location = &profile->locations.items[profile->locations.count++];
    *location = (Location){.function = place->function, .layer = function->layer};
    /* Xdebug gives a builtin the line that calls it, but not that line's file. */
    if (location->layer != SEAM_LAYER_RUNTIME) {
        location->file = place->file;
        location->line = place->line;
    }
    /* A function starts at its first line that has a cost, unless a call says otherwise. */
    if (!function->line && function->file && function->file == location->file) {
        function->line = location->line;
    }
    ARRAY_PUSH(&graph->threads, place->thread);
    return id;
}

static LocationId find_place(CallGraph *graph, Interner *places, const GraphPlace *place) {
    LocationId *id = interner_put(places, place, sizeof *place);
    return *id = *id ? *id : add_place(graph, place);
}

/* A block's first line with some last bits takes their slot. Other slots are left from before. */
LocationId call_graph_place(CallGraph *graph, const GraphPlace *place) {
    const Profile *profile = graph->import->profile;
    if (is_repeating(graph)) {
        return find_place(graph, &graph->repeated_places, place);
    }
    LocationId *id = &graph->recent[place->line % GRAPH_RECENT_LINES];
    const bool is_in_block = *id >= graph->block.first_place && *id < profile->locations.count;
    const Location *known = &profile->locations.items[is_in_block ? *id : 0];
    if (!is_in_block || (known->line - place->line) % GRAPH_RECENT_LINES != 0) {
        return *id = add_place(graph, place);
    }
    return known->line == place->line && known->file == place->file
               ? *id
               : find_place(graph, &graph->block.places, place);
}

bool call_graph_call(CallGraph *graph, LocationId site, const GraphTarget *target, uint64_t calls,
                     uint32_t *edge, Error *error) {
    if (!import_count_calls(graph->import, calls, error)) {
        return false;
    }
    const GraphCall key = {site, *target};
    uint32_t none = 0;
    uint32_t *known =
        is_repeating(graph) ? interner_put(&graph->repeated_edges, &key, sizeof key) : &none;
    if (!*known) {
        *known = graph->edges.count;
        ARRAY_PUSH(&graph->edges, (GraphEdge){.call = key});
    }
    *edge = *known;
    graph->edges.items[*edge].calls += (int64_t)calls;
    return true;
}

bool call_graph_add_multiple(CallGraph *graph, size_t dataset, size_t source, int64_t factor,
                             Error *error) {
    for (LocationId place = 1; place < graph->self[source].count; place++) {
        int64_t cost = graph->self[source].items[place];
        if (!import_scale(&cost, factor, error) ||
            !call_graph_add_self(graph, dataset, place, cost, error)) {
            return false;
        }
    }
    for (uint32_t edge = 1; edge < graph->inclusive[source].count; edge++) {
        int64_t cost = graph->inclusive[source].items[edge];
        if (!import_scale(&cost, factor, error)) {
            return false;
        }
        call_graph_add_inclusive(graph, dataset, edge, cost);
    }
    return true;
}

static void find_targets(CallGraph *graph) {
    for (size_t id = 1; id < graph->edges.count; id++) {
        GraphEdge *edge = &graph->edges.items[id];
        edge->symbol = find_symbol(graph, &edge->call.target.name);
        graph->symbols.items[edge->symbol].line = edge->call.target.line;
        graph->symbols.items[edge->symbol].is_certain |= !edge->call.target.is_file_assumed;
    }
}

/* Gives a function to each symbol that was only called. */
static void resolve_symbols(CallGraph *graph) {
    Profile *profile = graph->import->profile;
    FunctionId *namesakes = memory_allocate(graph->first_symbols.count, sizeof *namesakes);
    ARRAY_EACH(symbol, &graph->symbols) {
        if (symbol->function) {
            namesakes[symbol->name.name] = symbol->function;
        }
    }
    for (size_t id = 1; id < graph->symbols.count; id++) {
        GraphSymbol *symbol = &graph->symbols.items[id];
        if (!symbol->function && !symbol->is_certain) {
            symbol->function = namesakes[symbol->name.name];
        }
        if (!symbol->function) {
            symbol->function = add_function(graph->import, &symbol->name);
        }
        Function *function = &profile->functions.items[symbol->function];
        function->line = function->file && symbol->line ? symbol->line : function->line;
    }
    free(namesakes);
}

static void fill_dataset(CallGraph *graph, size_t index) {
    const ThreadId *threads = graph->threads.items;
    Dataset *dataset = &graph->import->profile->datasets.items[index];
    const Sums *self = &graph->self[index];
    const Sums *inclusive = &graph->inclusive[index];
    dataset->shape = SHAPE_GRAPH;
    ARRAY_RESERVE(&dataset->entries, self->count);
    for (StackId id = 1; id < self->count; id++) {
        if (self->items[id] > 0) {
            ARRAY_PUSH(&dataset->entries,
                       (Entry){.value = self->items[id], .thread = threads[id], .stack = id});
        }
    }
    const bool has_edges =
        index == 0 || !graph->import->needs.only_metric || self->count > 0 || inclusive->count > 0;
    ARRAY_RESERVE(&dataset->edges, has_edges ? graph->edges.count : 0);
    for (size_t id = 1; has_edges && id < graph->edges.count; id++) {
        const GraphEdge *key = &graph->edges.items[id];
        ARRAY_PUSH(&dataset->edges,
                   (Edge){.value = id < inclusive->count ? inclusive->items[id] : 0,
                          .calls = key->calls,
                          .thread = threads[key->call.site],
                          .site = key->call.site,
                          .callee = graph->symbols.items[key->symbol].function});
    }
    ARRAY_FREE(&graph->self[index]);
    ARRAY_FREE(&graph->inclusive[index]);
}

void call_graph_finish(CallGraph *graph) {
    Profile *profile = graph->import->profile;
    folding_free(&graph->folding);
    ARRAY_RESERVE(&profile->stacks, profile->locations.count);
    for (LocationId id = 1; id < profile->locations.count; id++) {
        ARRAY_PUSH(&profile->stacks, (Stack){.location = id});
    }
    find_targets(graph);
    resolve_symbols(graph);
    for (size_t i = 0; i < profile->datasets.count; i++) {
        fill_dataset(graph, i);
    }
}
