/* The call graph for Graphviz: the dearest functions, and the calls between them. */
#include <math.h>

#include "analysis/calls.h"
#include "analysis/flat.h"
#include "base/memory.h"
#include "export/export.h"
#include "export/markup.h"
#include "model/numbers.h"

/* A larger graph cannot be read, and takes Graphviz minutes. */
enum { DRAWN_WHOLE = 24, FEWEST = 5, MOST_OF_EACH_RANKING = 40, NAME_LETTERS = 44 };
#define SMALLEST_FUNCTION 0.005
#define SMALLEST_FILLED 0.02
#define SMALLEST_CALL 0.001

/* Lines that <br/> parts would touch. */
#define FIRST_LINE "<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\"><tr><td>"
#define NEXT_LINE "</td></tr><tr><td>"

/* All calls from one function to another. It is found by its first two fields. */
typedef struct Arrow {
    FunctionId caller;
    FunctionId callee;
    int64_t cost;
    int64_t calls;
} Arrow;

typedef struct Drawing {
    const Selection *selection;
    FILE *stream;
    Flat flat;
    Interner edges;
    const Arrow **dearest; /* by FunctionId: the call into it */
    bool *is_drawn;        /* likewise */
} Drawing;

static double share_of(const Drawing *drawing, int64_t value) {
    return fraction_of(value, drawing->selection->total.value);
}

static void add_edges(Drawing *drawing) {
    Calls calls = calls_compute(drawing->selection);
    ARRAY_EACH(call, &calls) {
        const FunctionId pair[] = {call->key.caller.function, call->key.callee};
        Arrow *edge = interner_put(&drawing->edges, pair, sizeof pair);
        /* A graph's recursive calls count one cost many times. */
        const int64_t cost = sum_up_to(edge->cost, call->cost.value, INT64_MAX);
        *edge = (Arrow){pair[0], pair[1], cost, edge->calls + call->count.calls};
    }
    INTERNER_EACH(id, &drawing->edges) {
        const Arrow *edge = interner_at(&drawing->edges, id);
        const Arrow **dearest = &drawing->dearest[edge->callee];
        if (edge->caller != edge->callee && edge->cost > (*dearest ? (*dearest)->cost : 0)) {
            *dearest = edge;
        }
    }
    ARRAY_FREE(&calls);
}

/* Each comes with its dearest callers, so that none floats free. */
static void choose_functions(Drawing *drawing, SortKey key) {
    ARRAY_FREE(&drawing->flat);
    drawing->flat = flat_compute(drawing->selection, key);
    for (size_t i = 0; i < drawing->flat.count && i < MOST_OF_EACH_RANKING; i++) {
        const FunctionCost *cost = &drawing->flat.items[i];
        const int64_t value = key == SORT_SELF ? cost->self.value : cost->total.value;
        if (drawing->flat.count > DRAWN_WHOLE && share_of(drawing, value) < SMALLEST_FUNCTION &&
            i >= FEWEST) {
            break;
        }
        for (FunctionId id = cost->function; id && !drawing->is_drawn[id];
             id = drawing->dearest[id] ? drawing->dearest[id]->caller : 0) {
            drawing->is_drawn[id] = true;
        }
    }
}

/* Graphviz reads a backslash as an escape even in markup. */
static void write_text(FILE *stream, const char *text, size_t width, TextCut cut) {
    OWNED_STRING fitted = text_fit(text, width, cut);
    for (char *rest = fitted; rest;) {
        markup_write_whole(stream, strsep(&rest, "\\"));
        fputs(rest ? "\\\\" : "", stream);
    }
}

static void write_cost(const Drawing *drawing, const char *word, int64_t value) {
    OWNED_STRING text =
        memory_format("%s %s, %s", word, number_percent(share_of(drawing, value)).text,
                      number_amount(value, drawing->selection->unit).text);
    fputs(NEXT_LINE, drawing->stream);
    markup_write_whole(drawing->stream, text);
}

static uint32_t layer_of(const Drawing *drawing, const FunctionCost *cost) {
    const uint32_t layer = drawing->selection->profile->functions.items[cost->function].layer;
    return layer == SEAM_LAYER_SCRIPT && cost->layers[SEAM_LAYER_JIT] > cost->layers[layer]
               ? SEAM_LAYER_JIT
               : layer;
}

/* Its name grows with its self cost, and one with next to none is only outlined. */
static void write_function(const Drawing *drawing, const FunctionCost *cost) {
    const Label *label = selection_label(drawing->selection, cost->function);
    FILE *stream = drawing->stream;
    fprintf(stream,
            "  f%u [color=\"%s\", style=\"rounded%s\", label=<" FIRST_LINE
            "<font point-size=\"%.0f\"><b>",
            cost->function, layer_color(layer_of(drawing, cost)),
            share_of(drawing, cost->self.value) >= SMALLEST_FILLED ? ",filled" : "",
            11 + 22 * sqrt(share_of(drawing, cost->self.value)));
    write_text(stream, label->name, NAME_LETTERS, CUT_NAME);
    fputs(label->place[0] ? "</b></font>" NEXT_LINE : "</b></font>", stream);
    write_text(stream, label->place, NAME_LETTERS, CUT_START);
    if (cost->self.value > 0) {
        write_cost(drawing, "self", cost->self.value);
    }
    if (cost->total.value != cost->self.value) {
        write_cost(drawing, "total", cost->total.value);
    }
    if (cost->count.calls > 0) {
        fprintf(stream, NEXT_LINE "%s call%s", number_count(cost->count.calls).text,
                plural(cost->count.calls));
    }
    fputs("</td></tr></table>>];\n", stream);
}

/* A call that costs nothing is dashed: it is recursive, or no sample saw it. */
static bool write_edge(const Drawing *drawing, const Arrow *edge) {
    const double share = fmin(share_of(drawing, edge->cost), 1);
    if (!drawing->is_drawn[edge->caller] || !drawing->is_drawn[edge->callee] ||
        (drawing->flat.count > DRAWN_WHOLE && share < SMALLEST_CALL &&
         edge->caller != edge->callee && edge != drawing->dearest[edge->callee])) {
        return false;
    }
    fprintf(drawing->stream, "  f%u -> f%u [penwidth=%.1f, weight=%.0f, style=%s, label=\"",
            edge->caller, edge->callee, 1 + 3 * share, 1 + 20 * share,
            edge->cost ? "solid" : "dashed");
    if (edge->cost > 0) {
        fprintf(drawing->stream, " %s\\l",
                number_amount(edge->cost, drawing->selection->unit).text);
    }
    if (edge->calls > 0) {
        fprintf(drawing->stream, " %s×\\l", number_count(edge->calls).text);
    }
    fputs("\"];\n", drawing->stream);
    return true;
}

static void write_caption(const Drawing *drawing, int64_t functions_left, int64_t edges_left,
                          const bool *has_layer) {
    enum { TITLE_LETTERS = 80 };
    FILE *stream = drawing->stream;
    OWNED_STRING title = export_title(drawing->selection);
    OWNED_STRING summary = export_summary(drawing->selection);
    fputs("  label=<<table border=\"0\"><tr><td><font point-size=\"16\"><b>", stream);
    write_text(stream, title, TITLE_LETTERS, CUT_END);
    fputs("</b></font></td></tr><tr><td>", stream);
    write_text(stream, summary, SIZE_MAX, CUT_END);
    if (functions_left + edges_left > 0) {
        fprintf(stream, ". Too small to draw: %s function%s and %s edge%s",
                number_count(functions_left).text, plural(functions_left),
                number_count(edges_left).text, plural(edges_left));
    }
    fputs("</td></tr><tr><td><table border=\"0\" cellpadding=\"3\"><tr><td>layers:</td>", stream);
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        if (has_layer[layer]) {
            fprintf(stream, "<td bgcolor=\"%s\">%s</td>", layer_color(layer), layer_name(layer));
        }
    }
    fputs("</tr></table></td></tr></table>>;\n", stream);
}

void export_dot(const Selection *selection, FILE *stream) {
    const size_t count = selection->profile->functions.count;
    Drawing drawing = {.selection = selection,
                       .stream = stream,
                       .edges = INTERNER_OF(Arrow),
                       .dearest = memory_allocate(count, sizeof(Arrow *)),
                       .is_drawn = memory_allocate(count, sizeof(bool))};
    bool has_layer[LAYER_COUNT] = {0};
    int64_t functions_left = 0;
    int64_t edges_left = 0;
    add_edges(&drawing);
    choose_functions(&drawing, SORT_SELF);
    choose_functions(&drawing, SORT_TOTAL);
    fputs("digraph profile {\n"
          "  graph [fontname=Helvetica, fontsize=11, labelloc=t, nodesep=0.25, ranksep=0.3];\n"
          "  node [fontname=Helvetica, fontsize=10, shape=box, penwidth=2.5];\n"
          "  edge [fontname=Helvetica, fontsize=10, color=gray40, arrowsize=0.7];\n",
          stream);
    ARRAY_EACH(cost, &drawing.flat) {
        if (drawing.is_drawn[cost->function]) {
            write_function(&drawing, cost);
            has_layer[layer_of(&drawing, cost)] = true;
        }
        functions_left += !drawing.is_drawn[cost->function];
    }
    INTERNER_EACH(id, &drawing.edges)
        edges_left += !write_edge(&drawing, interner_at(&drawing.edges, id));
    write_caption(&drawing, functions_left, edges_left, has_layer);
    fputs("}\n", stream);
    ARRAY_FREE(&drawing.flat);
    interner_free(&drawing.edges);
    free(drawing.dearest);
    free(drawing.is_drawn);
}
