#include "analysis/lines.h"

#include "analysis/graph_lines.h"
#include "base/memory.h"
#include "base/ranking.h"

LineCost *lines_put(Interner *lines, const Location *frame) {
    const LineKey key = {frame->function, frame->file, frame->line};
    LineCost *line = interner_put(lines, &key, sizeof key);
    line->key = key;
    return line;
}

/* The innermost frame that the user wrote, or else the leaf if that has a line, or else NULL. */
static const Location *find_owner(const Profile *profile, const Path *path) {
    for (size_t i = path->frames.count; i-- > 0;) {
        const Location *frame = &path->frames.items[i];
        if (frame->line && (frame->bytecode || profile_source(profile, frame->file, frame->line))) {
            return frame;
        }
    }
    return ARRAY_LAST(&path->frames)->line ? ARRAY_LAST(&path->frames) : NULL;
}

static void add_own(LineCost *line, Interner *callees, const Location *owner, const Path *path) {
    cost_add(&line->own, &path->cost);
    if (owner == ARRAY_LAST(&path->frames)) {
        return;
    }
    const CallKey key = {line->key, owner[1].function};
    int64_t *value = interner_put(callees, &key, sizeof key);
    *value += path->cost.value;
    if (*value > line->callee_value) {
        line->callee = key.callee;
        line->callee_value = *value;
    }
}

static int compare_lines(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const Profile *profile = ordering->selection->profile;
    const LineCost *a = left;
    const LineCost *b = right;
    int order = flat_compare_costs(ordering->key, a->own.value, a->total, b->own.value, b->total);
    if (!order && ordering->key == SORT_NAME) {
        order = flat_compare_functions(ordering->selection, SORT_NAME, a->key.function,
                                       b->key.function);
    }
    order =
        order ? order
              : strcmp(profile_string(profile, a->key.file), profile_string(profile, b->key.file));
    return order ? order : COMPARE(a->key.line, b->key.line);
}

/* Every frame of every stack touches one, so they are kept apart from the large rows. */
typedef struct LineTotal {
    int64_t value;
    StackId last_stack;
} LineTotal;

typedef struct LineSums {
    Interner lines;
    Interner callees;
    uint32_t *ids;     /* by LocationId: of its line in `lines`, or zero */
    LineTotal *totals; /* by those ids */
} LineSums;

static uint32_t find_line(LineSums *sums, const Path *path, const Location *frame) {
    uint32_t *id = &sums->ids[path->locations.items[frame - path->frames.items]];
    if (!*id) {
        *id = interner_find(&sums->lines, &lines_put(&sums->lines, frame)->key, sizeof(LineKey));
    }
    return *id;
}

static void add_path(const Selection *selection, const Path *path, LineSums *sums) {
    ARRAY_EACH(frame, &path->frames) {
        if (frame->line && selection_lists(selection, frame->function)) {
            const uint32_t id = find_line(sums, path, frame);
            LineTotal *total = &sums->totals[id];
            total->value += (total->last_stack != path->stack) * path->cost.value;
            total->last_stack = path->stack;
            if (frame == ARRAY_LAST(&path->frames)) {
                ((LineCost *)interner_at(&sums->lines, id))->self += path->cost.value;
            }
        }
    }
    const Location *owner = find_owner(selection->profile, path);
    if (owner && selection_lists(selection, owner->function)) {
        add_own(interner_at(&sums->lines, find_line(sums, path, owner)), &sums->callees, owner,
                path);
    }
}

static void each_line(const Selection *selection, LineTaker *take, void *context) {
    const size_t count = selection->profile->locations.count;
    LineSums sums = {INTERNER_OF(LineCost), INTERNER_OF(int64_t),
                     memory_allocate(count, sizeof *sums.ids),
                     memory_allocate(count, sizeof *sums.totals)};
    SELECTION_EACH(path, selection)
        add_path(selection, &path, &sums);
    INTERNER_EACH(id, &sums.lines) {
        LineCost *line = interner_at(&sums.lines, id);
        line->total = sums.totals[id].value;
        take(line, context);
    }
    free(sums.ids);
    free(sums.totals);
    interner_free(&sums.lines);
    interner_free(&sums.callees);
}

typedef struct LineRanking {
    Ranking ranking;
    TopLines top;
} LineRanking;

static void rank(const LineCost *line, void *context) {
    LineRanking *lines = context;
    lines->top.count++;
    lines->top.own += line->own.value;
    ranking_offer(&lines->ranking, line);
}

TopLines lines_compute_top(const Selection *selection, SortKey key, size_t limit) {
    LineRanking lines = {.ranking = {.item_size = sizeof(LineCost),
                                     .limit = limit,
                                     .compare = compare_lines,
                                     .context = &(Ordering){selection, key}}};
    (selection->graph.nodes ? graph_lines_each : each_line)(selection, rank, &lines);
    RANKING_TAKE(&lines.top.lines, &lines.ranking);
    return lines.top;
}

Lines lines_compute(const Selection *selection, SortKey key) {
    return lines_compute_top(selection, key, 0).lines;
}

static int compare_bytecodes(const void *left, const void *right, void *context) {
    (void)context;
    const BytecodeCost *a = left;
    const BytecodeCost *b = right;
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(a->offset, b->offset);
}

Bytecodes bytecodes_compute(const Selection *selection) {
    Bytecodes all = {0};
    SELECTION_EACH(path, selection) {
        const Location *leaf = ARRAY_LAST(&path.frames);
        if (leaf->bytecode) {
            ARRAY_PUSH(&all, (BytecodeCost){leaf->function, leaf->bytecode - 1, path.cost.value});
        }
    }
    ARRAY_SORT(&all, compare_bytecodes, NULL);
    Bytecodes summed = {0};
    ARRAY_EACH(bytecode, &all) {
        if (summed.count > 0 && compare_bytecodes(ARRAY_LAST(&summed), bytecode, NULL) == 0) {
            ARRAY_LAST(&summed)->self += bytecode->self;
        } else {
            ARRAY_PUSH(&summed, *bytecode);
        }
    }
    ARRAY_FREE(&all);
    return summed;
}

const Instruction *instructions_find(const Profile *profile, FunctionId function, uint32_t offset) {
    const Instruction key = {.function = function, .offset = offset};
    const Instruction *last = ARRAY_LAST_UP_TO(&profile->instructions, &key, instruction_compare);
    return last && instruction_compare(last, &key, NULL) == 0 ? last : NULL;
}
