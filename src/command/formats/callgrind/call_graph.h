/* Sums the costs and calls that a callgrind file lists, into graph-shaped datasets. */
#pragma once

#include "base/ranking.h"
#include "formats/import/import.h"

/* A function, as the file names it. */
typedef struct GraphName {
    StringId object;
    StringId file;
    StringId name;
} GraphName;

/* A line of a function, in one thread. */
typedef struct GraphPlace {
    FunctionId function;
    StringId file;
    uint32_t line;
    ThreadId thread;
} GraphPlace;

typedef struct GraphTarget {
    GraphName name;
    uint32_t line;
    uint32_t is_file_assumed; /* old Xdebug gives only the name */
} GraphTarget;

/* A function that is defined or called. The file may call one that it defines later, or never. */
typedef struct GraphSymbol {
    GraphName name;
    FunctionId function; /* zero until it is defined */
    uint32_t line;
    bool is_certain; /* some call has named its file */
    bool is_repeated;
} GraphSymbol;

typedef ARRAY(int64_t) Sums;

enum { GRAPH_RECENT_LINES = 1024 };

/* It has no padding. */
typedef struct GraphCall {
    LocationId site;
    GraphTarget target;
} GraphCall;

typedef struct GraphEdge {
    GraphCall call;
    uint32_t symbol; /* they are all found at the end, when their cache misses can overlap */
    int64_t calls;
} GraphEdge;

/* The part of the file from one "fn=" to the next. Its places and edges are the last rows. */
typedef struct GraphBlock {
    uint32_t symbol;
    LocationId first_place;
    uint32_t first_edge;
    Interner places; /* to a LocationId, for those that `recent` has no room for */
} GraphBlock;

/* With no line, it gives the file of those that follow instead of a cost. */
typedef struct FoldedLine {
    uint32_t line;
    uint32_t cost;
} FoldedLine;

typedef struct FoldedFunction {
    LocationId rest; /* the place that has the lines' cost */
    uint32_t first_line;
    uint32_t end_line;
} FoldedFunction;

/* See call_graph_folding.h. */
typedef struct GraphFolding {
    Ranking costs;
    ARRAY(FoldedFunction) functions; /* by FunctionId */
    ARRAY(FoldedLine) lines;
    ARRAY(bool) has_file;    /* by StringId: some place that stays is in this file */
    ARRAY(LocationId) moves; /* where the block's places have gone */
} GraphFolding;

typedef struct CallGraph {
    Import *import;
    ARRAY(GraphSymbol) symbols;    /* the first is blank */
    ARRAY(uint32_t) first_symbols; /* by name, which is mostly enough to find one */
    Interner later_symbols;        /* from a GraphName */
    ARRAY(ThreadId) threads;       /* by LocationId, which is also the StackId */
    ARRAY(GraphEdge) edges;        /* the first is blank */
    /*
     * Rows may repeat, at some cost in memory. Valgrind lists a function once, so it is enough to
     * know the block's lines. Those that come again, as Xdebug's do at each call, get an index.
     */
    GraphBlock block;
    LocationId recent[GRAPH_RECENT_LINES]; /* by the line's last bits */
    Interner repeated_places;              /* to a LocationId */
    Interner repeated_edges;               /* from a GraphCall to an index of `edges` */
    GraphFolding folding;
    /* By dataset, and then by place or by edge. Those past the end are zero. */
    Sums self[IMPORT_MAX_METRICS];
    Sums inclusive[IMPORT_MAX_METRICS];
} CallGraph;

/* `places` is a guess at their number. */
void call_graph_init(CallGraph *graph, Import *import, size_t places);
void call_graph_free(CallGraph *graph);

/* Makes it the one whose places and calls follow. */
FunctionId call_graph_function(CallGraph *graph, const GraphName *name);

/* Starts another block of the same function. All places of a block must be in one thread. */
void call_graph_repeat_function(CallGraph *graph);

LocationId call_graph_place(CallGraph *graph, const GraphPlace *place);

/* Counts calls of a target, and gives the number of their edge. */
bool call_graph_call(CallGraph *graph, LocationId site, const GraphTarget *target, uint64_t calls,
                     uint32_t *edge, Error *error);

/* An edge's sum can pass the total, since recursion counts a cost again at each level. */
static inline void sums_add(Sums *sums, size_t index, int64_t cost) {
    if (index == sums->count) {
        ARRAY_PUSH(sums, cost);
        return;
    }
    int64_t *sum = ARRAY_AT(sums, index);
    *sum = sum_up_to(*sum, cost, INT64_MAX);
}

/* These two take costs that are not negative. */

static inline bool call_graph_add_self(CallGraph *graph, size_t dataset, LocationId place,
                                       int64_t cost, Error *error) {
    sums_add(&graph->self[dataset], place, cost);
    return import_count(graph->import, dataset, cost, error);
}

static inline void call_graph_add_inclusive(CallGraph *graph, size_t dataset, uint32_t edge,
                                            int64_t cost) {
    sums_add(&graph->inclusive[dataset], edge, cost);
}

/* Adds a multiple of one dataset's costs to another's. */
bool call_graph_add_multiple(CallGraph *graph, size_t dataset, size_t source, int64_t factor,
                             Error *error);

/* Fills the datasets. Only call_graph_free may follow. */
void call_graph_finish(CallGraph *graph);
