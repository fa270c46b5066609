#include "analysis/mine.h"

#include "base/memory.h"

/* A line, and the dearest function and package that it calls. */
typedef struct LineSum {
    MineLine line;
    int64_t self;
    int64_t in_callee;
    int64_t in_package;
} LineSum;

typedef struct Sums {
    const Selection *selection;
    Interner lines;
    Interner destinations; /* from a line's id and a Destination to its cost */
} Sums;

/* A comprehension or a lambda is a part of its line, unless that holds a whole minified file. */
static bool is_same_line(const Profile *profile, StackId outer, StackId inner) {
    enum { LONGEST_WRITTEN_LINE = 300 };
    const Location *a = profile_leaf(profile, outer);
    const Location *b = profile_leaf(profile, inner);
    if (!a->line || a->line != b->line || a->file != b->file) {
        return false;
    }
    const char *text = profile_source(profile, a->file, a->line);
    return !text || strnlen(text, LONGEST_WRITTEN_LINE) < LONGEST_WRITTEN_LINE;
}

StackId *mine_owners(const Selection *selection) {
    const Profile *profile = selection->profile;
    StackId *owners = memory_allocate(profile->stacks.count, sizeof *owners);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const bool is_mine =
            selection_unit(selection, profile_leaf(profile, id)->function)->is_mine &&
            !selection_folds_leaf(selection, id);
        const StackId above = owners[profile->stacks.items[id].parent];
        owners[id] = is_mine && !is_same_line(profile, above, id) ? id : above;
    }
    return owners;
}

LineKey mine_key(const Profile *profile, StackId owner) {
    const Location *frame = profile_leaf(profile, owner);
    const Function *function = &profile->functions.items[frame->function];
    return frame->line ? (LineKey){frame->function, frame->file, frame->line}
                       : (LineKey){frame->function, function->file, function->line};
}

FunctionId *mine_callees(const Selection *selection, const StackId *owners) {
    const Profile *profile = selection->profile;
    FunctionId *callees = memory_allocate(profile->stacks.count, sizeof *callees);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const FunctionId above = callees[profile->stacks.items[id].parent];
        const bool is_first =
            !above && !selection_folds_leaf(selection, id) &&
            !selection_unit(selection, profile_leaf(profile, id)->function)->is_mine;
        callees[id] = owners[id] == id ? 0 : is_first ? profile_leaf(profile, id)->function : above;
    }
    return callees;
}

static int64_t add_to_destination(Sums *sums, uint32_t line, Destination to, int64_t value) {
    const uint32_t key[] = {line, to.callee, to.package};
    return *(int64_t *)interner_put(&sums->destinations, key, sizeof key) += value;
}

static void add_cost(Sums *sums, LineKey key, FunctionId callee, const Cost *cost) {
    const uint32_t id = interner_add(&sums->lines, &key, sizeof key);
    LineSum *sum = interner_at(&sums->lines, id);
    sum->line.key = key;
    cost_add(&sum->line.own, cost);
    if (!callee) {
        sum->self += cost->value;
        return;
    }
    const PackageId package = selection_unit(sums->selection, callee)->package;
    const int64_t in_callee =
        add_to_destination(sums, id, (Destination){.callee = callee}, cost->value);
    const int64_t in_package =
        add_to_destination(sums, id, (Destination){.package = package}, cost->value);
    if (in_callee > sum->in_callee) {
        sum->in_callee = in_callee;
        sum->line.mostly_in.callee = callee;
    }
    if (in_package > sum->in_package) {
        sum->in_package = in_package;
        sum->line.mostly_in.package = package;
    }
}

static MineLine finish_line(const LineSum *sum) {
    MineLine line = sum->line;
    const int64_t half = line.own.value / 2;
    const Destination dearest = line.mostly_in;
    line.mostly_in = line.key.function && sum->in_callee > half
                         ? (Destination){.callee = dearest.callee}
                     : sum->in_package > half
                         ? (Destination){.package = dearest.package}
                         : (Destination){.is_spread = sum->self < line.own.value - sum->self};
    return line;
}

static int compare_lines(const void *left, const void *right, void *context) {
    const Profile *profile = context;
    const MineLine *a = left;
    const MineLine *b = right;
    int order = COMPARE(b->own.value, a->own.value);
    order =
        order ? order
              : strcmp(profile_string(profile, a->key.file), profile_string(profile, b->key.file));
    order = order ? order : COMPARE(a->key.line, b->key.line);
    return order ? order : COMPARE(a->key.function, b->key.function);
}

Mine mine_compute(const Selection *selection, const bool *is_counted) {
    const Profile *profile = selection->profile;
    Sums sums = {selection, INTERNER_OF(LineSum), INTERNER_OF(int64_t)};
    StackId *owners = mine_owners(selection);
    FunctionId *callees = mine_callees(selection, owners);
    bool *has_listed = memory_allocate(profile->stacks.count, sizeof *has_listed);
    Mine mine = {0};
    for (StackId id = 1; id < profile->stacks.count; id++) {
        has_listed[id] = selection_lists(selection, profile_leaf(profile, id)->function) ||
                         (owners[id] != id && has_listed[profile->stacks.items[id].parent]);
        if (selection->stacks[id].value > 0 && has_listed[id] && (!is_counted || is_counted[id])) {
            add_cost(&sums, mine_key(profile, owners[id]), callees[id], &selection->stacks[id]);
            mine.total += selection->stacks[id].value;
        }
    }
    INTERNER_EACH(id, &sums.lines) {
        const MineLine line = finish_line(interner_at(&sums.lines, id));
        if (!line.key.function) {
            mine.outside = line;
        } else {
            ARRAY_PUSH(&mine.lines, line);
        }
    }
    ARRAY_SORT(&mine.lines, compare_lines, profile);
    interner_free(&sums.lines);
    interner_free(&sums.destinations);
    free(has_listed);
    free(callees);
    free(owners);
    return mine;
}

char *mine_describe_destination(const Selection *selection, Destination destination) {
    if (!destination.callee) {
        return memory_format("%s", destination.package
                                       ? packages_name(&selection->packages, destination.package)
                                   : destination.is_spread ? "several calls"
                                                           : "itself");
    }
    const Function *function = &selection->profile->functions.items[destination.callee];
    const char *name = selection_label(selection, destination.callee)->short_name;
    const char *package = packages_name_of(&selection->packages, destination.callee);
    if (function->address) {
        return memory_format("%s", package);
    }
    if (function->file && strcmp(name, "(anonymous)") == 0) {
        return memory_format("%s", selection_label(selection, destination.callee)->place);
    }
    /* A builtin needs no package, nor does a name that has it already. */
    return function->layer == SEAM_LAYER_RUNTIME || package[0] == '(' || strstr(name, package)
               ? memory_format("%s", name)
               : memory_format("%s (%s)", name, package);
}

char *mine_describe_line(const Selection *selection, const LineKey *key) {
    return key->file && key->line
               ? memory_format("%s:%u", selection->labels.files[key->file], key->line)
               : memory_format("%s", selection_label(selection, key->function)->short_name);
}
