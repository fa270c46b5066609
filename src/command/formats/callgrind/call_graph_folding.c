#include "formats/callgrind/call_graph_folding.h"

static int compare_costs(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)right, *(const int64_t *)left);
}

GraphFolding folding_begin(size_t dearest_lines) {
    return (GraphFolding){
        .costs = {.item_size = sizeof(int64_t), .limit = dearest_lines, .compare = compare_costs}};
}

void folding_free(GraphFolding *folding) {
    free(folding->costs.items);
    ARRAY_FREE(&folding->functions);
    ARRAY_FREE(&folding->lines);
    ARRAY_FREE(&folding->has_file);
    ARRAY_FREE(&folding->moves);
    *folding = (GraphFolding){0};
}

/* One place in each file stays too, since a file's label depends on which others there are. */
static bool must_stay(GraphFolding *folding, const Location *place, int64_t cost) {
    const int64_t *threshold = ranking_threshold(&folding->costs);
    bool *has_file = ARRAY_AT(&folding->has_file, place->file);
    const bool is_dear = place->line && cost > 0 && (!threshold || cost >= *threshold);
    const bool stays = is_dear || !*has_file || cost > UINT32_MAX;
    *has_file = true;
    if (is_dear) {
        ranking_offer(&folding->costs, &cost);
    }
    return stays;
}

/* `*file` is that of the function's last line that was noted. */
static void note_line(GraphFolding *folding, const Location *place, int64_t cost, StringId *file) {
    if (!place->line || cost == 0) {
        return;
    }
    if (place->file != *file) {
        ARRAY_PUSH(&folding->lines, (FoldedLine){0, place->file});
        *file = place->file;
    }
    ARRAY_PUSH(&folding->lines, (FoldedLine){place->line, (uint32_t)cost});
}

/* Gives the new end of the places. */
static LocationId fold_places(CallGraph *graph, FunctionId function) {
    GraphFolding *folding = &graph->folding;
    Location *places = graph->import->profile->locations.items;
    int64_t *costs = graph->self[0].items;
    FoldedFunction folded = {.first_line = folding->lines.count};
    StringId file = graph->import->profile->functions.items[function].file;
    LocationId end = graph->block.first_place;
    folding->moves.count = 0;
    for (LocationId id = end; id < graph->threads.count; id++) {
        const Location place = places[id];
        const int64_t cost = costs[id];
        if (must_stay(folding, &place, cost)) {
            ARRAY_PUSH(&folding->moves, end);
            places[end] = place;
            costs[end++] = cost;
            continue;
        }
        if (!folded.rest) {
            folded.rest = end++;
            places[folded.rest] = (Location){.function = function, .layer = place.layer};
            costs[folded.rest] = 0;
        }
        ARRAY_PUSH(&folding->moves, folded.rest);
        costs[folded.rest] += cost;
        note_line(folding, &place, cost, &file);
    }
    folded.end_line = folding->lines.count;
    *ARRAY_AT(&folding->functions, function) = folded;
    return end;
}

void folding_end_block(CallGraph *graph) {
    Profile *profile = graph->import->profile;
    const GraphBlock *block = &graph->block;
    const GraphSymbol *symbol = &graph->symbols.items[block->symbol];
    if (!graph->folding.costs.limit || !symbol->function || symbol->is_repeated) {
        return;
    }
    (void)ARRAY_AT(&graph->self[0], profile->locations.count - 1);
    profile->locations.count = graph->threads.count = graph->self[0].count =
        fold_places(graph, symbol->function);
    for (size_t id = block->first_edge; id < graph->edges.count; id++) {
        LocationId *site = &graph->edges.items[id].call.site;
        *site = graph->folding.moves.items[*site - block->first_place];
    }
}

void folding_undo(CallGraph *graph, FunctionId function) {
    Profile *profile = graph->import->profile;
    FoldedFunction *folded = ARRAY_AT(&graph->folding.functions, function);
    Location place = import_location(graph->import, function, 0);
    for (; folded->first_line < folded->end_line; folded->first_line++) {
        const FoldedLine line = graph->folding.lines.items[folded->first_line];
        if (!line.line) {
            place.file = line.cost;
            continue;
        }
        place.line = line.line;
        graph->self[0].items[folded->rest] -= line.cost;
        sums_add(&graph->self[0], profile->locations.count, line.cost);
        ARRAY_PUSH(&graph->threads, graph->threads.items[folded->rest]);
        ARRAY_PUSH(&profile->locations, place);
    }
}
