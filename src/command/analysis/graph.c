#include "analysis/graph.h"

#include "base/memory.h"

typedef ARRAY(FunctionId) FunctionIds;

static int compare_edges(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Edge *)right)->value, ((const Edge *)left)->value);
}

static void add_edges(Graph *graph, const Profile *profile, const Dataset *dataset,
                      const bool *threads) {
    /* The sites are spread over a large table, so each is read once. Zero leaves an edge out. */
    FunctionId *callers = memory_allocate(dataset->edges.count, sizeof *callers);
    for (size_t i = 0; i < dataset->edges.count; i++) {
        const Edge *edge = &dataset->edges.items[i];
        callers[i] = !threads || threads[edge->thread] ? profile_caller(profile, edge) : 0;
    }
    for (size_t i = 0; i < dataset->edges.count; i++) {
        graph->nodes[callers[i]].end_edge += callers[i] != 0;
    }
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        GraphNode *node = &graph->nodes[id];
        node->first_edge = graph->edges.count;
        graph->edges.count += node->end_edge;
        node->end_edge = node->first_edge;
    }
    ARRAY_RESERVE(&graph->edges, graph->edges.count);
    for (size_t i = 0; i < dataset->edges.count; i++) {
        const Edge *edge = &dataset->edges.items[i];
        GraphNode *caller = &graph->nodes[callers[i]];
        GraphNode *callee = &graph->nodes[edge->callee];
        if (callers[i]) {
            graph->edges.items[caller->end_edge++] = *edge;
            caller->outgoing += caller != callee ? edge->value : 0;
            callee->incoming += caller != callee ? edge->value : 0;
        }
    }
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        const GraphNode *node = &graph->nodes[id];
        array_sort(&graph->edges.items[node->first_edge], node->end_edge - node->first_edge,
                   sizeof(Edge), compare_edges, NULL);
    }
    free(callers);
}

/* Tarjan's search for strongly connected components, with its own stack. */
typedef struct Visit {
    uint32_t number; /* in the order of discovery, from 1 */
    uint32_t lowest; /* that it can reach; above all numbers once it has its cycle */
    uint32_t next_edge;
} Visit;

typedef struct Search {
    Graph *graph;
    Visit *visits; /* by FunctionId */
    uint32_t visited;
    FunctionIds path;
    FunctionIds unplaced;
} Search;

static void enter(Search *search, FunctionId id) {
    search->visited++;
    search->visits[id] =
        (Visit){search->visited, search->visited, search->graph->nodes[id].first_edge};
    ARRAY_PUSH(&search->path, id);
    ARRAY_PUSH(&search->unplaced, id);
}

static void leave(Search *search, FunctionId id) {
    GraphNode *nodes = search->graph->nodes;
    nodes[id].rank = search->graph->order.count;
    ARRAY_PUSH(&search->graph->order, id);
    search->path.count--;
    while (search->visits[id].lowest == search->visits[id].number) {
        const FunctionId member = search->unplaced.items[--search->unplaced.count];
        nodes[member].cycle = id;
        search->visits[member].lowest = UINT32_MAX;
    }
}

static void search_from(Search *search, FunctionId root) {
    const Graph *graph = search->graph;
    if (!search->visits[root].number) {
        enter(search, root);
    }
    while (search->path.count > 0) {
        const FunctionId id = *ARRAY_LAST(&search->path);
        Visit *visit = &search->visits[id];
        if (visit->next_edge == graph->nodes[id].end_edge) {
            leave(search, id);
            continue;
        }
        const FunctionId callee = graph->edges.items[visit->next_edge].callee;
        if (!search->visits[callee].number) {
            enter(search, callee);
            continue;
        }
        if (search->visits[callee].lowest < visit->lowest) {
            visit->lowest = search->visits[callee].lowest;
        }
        visit->next_edge++;
    }
}

typedef struct SearchRoot {
    EdgeSum uncalled;
    FunctionId function;
    bool is_called;
} SearchRoot;

/* Functions that nothing calls come first, and then those that most cost starts in. */
static int compare_roots(const void *left, const void *right, void *context) {
    (void)context;
    const SearchRoot *a = left;
    const SearchRoot *b = right;
    return a->is_called != b->is_called ? COMPARE(a->is_called, b->is_called)
                                        : COMPARE(b->uncalled, a->uncalled);
}

static void find_cycles(Graph *graph, size_t function_count) {
    Search search = {.graph = graph, .visits = memory_allocate(function_count, sizeof(Visit))};
    ARRAY(SearchRoot) roots = {0};
    for (FunctionId id = 1; id < function_count; id++) {
        const GraphNode *node = &graph->nodes[id];
        if (graph_uncalled(node) > 0) {
            ARRAY_PUSH(&roots, (SearchRoot){graph_uncalled(node), id, node->incoming > 0});
        }
    }
    ARRAY_SORT(&roots, compare_roots, NULL);
    ARRAY_EACH(root, &roots)
        search_from(&search, root->function);
    for (FunctionId id = 1; id < function_count; id++) {
        search_from(&search, id);
    }
    ARRAY_FREE(&roots);
    ARRAY_FREE(&search.path);
    ARRAY_FREE(&search.unplaced);
    free(search.visits);
}

typedef struct Cycle {
    EdgeSum cost; /* of its functions and all that they call outside it */
    EdgeSum incoming;
    size_t size;
} Cycle;

static EdgeSum clamp(EdgeSum value, EdgeSum least, EdgeSum most) {
    value = MAX(value, least);
    return MIN(value, most);
}

static void find_totals(Graph *graph, const Profile *profile, int64_t whole) {
    Cycle *cycles = memory_allocate(profile->functions.count, sizeof *cycles);
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        const GraphNode *node = &graph->nodes[id];
        Cycle *from = &cycles[node->cycle];
        from->cost += node->self;
        from->size++;
        for (size_t i = node->first_edge; i < node->end_edge; i++) {
            const Edge *edge = &graph->edges.items[i];
            Cycle *to = &cycles[graph->nodes[edge->callee].cycle];
            from->cost += from != to ? edge->value : 0;
            to->incoming += from != to ? edge->value : 0;
        }
    }
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        GraphNode *node = &graph->nodes[id];
        const Cycle *cycle = &cycles[node->cycle];
        const int64_t most = (int64_t)clamp(cycle->cost, 0, whole);
        const EdgeSum uncalled = cycle->incoming < cycle->cost ? graph_uncalled(node) : 0;
        node->total = (int64_t)(node->stated ? clamp(node->stated, node->self, whole)
                                             : clamp(node->incoming + uncalled, node->self, most));
        if (cycle->size > 1 && !node->stated && node->total > 0 && most > graph->largest_cycle) {
            graph->largest_cycle = most;
        }
    }
    free(cycles);
}

Graph graph_build(const Profile *profile, const Dataset *dataset, const bool *threads) {
    Graph graph = {.nodes = memory_allocate(profile->functions.count, sizeof(GraphNode))};
    int64_t whole = 0;
    ARRAY_EACH(entry, &dataset->entries) {
        const int64_t value = !threads || threads[entry->thread] ? entry->value : 0;
        graph.nodes[profile_leaf(profile, entry->stack)->function].self += value;
        whole += value;
    }
    ARRAY_EACH(total, &dataset->totals)
        graph.nodes[total->function].stated +=
            !threads || threads[total->thread] ? total->value : 0;
    add_edges(&graph, profile, dataset, threads);
    find_cycles(&graph, profile->functions.count);
    find_totals(&graph, profile, whole);
    return graph;
}

void graph_free(Graph *graph) {
    free(graph->nodes);
    ARRAY_FREE(&graph->edges);
    ARRAY_FREE(&graph->order);
}
