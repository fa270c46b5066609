#include "diff/change_tree.h"

#include "base/memory.h"

#define SMALLEST_SHARE 1e-4

/* One run's stack, on its way down the tree. */
typedef struct Cursor {
    size_t run;
    size_t next; /* in Builder.numbers, where a zero ends it */
    Cost cost;
} Cursor;

/* The cursors that pass through one node. */
typedef struct Group {
    size_t first;
    size_t end;
} Group;

typedef struct Builder {
    const Comparison *comparison;
    ARRAY(uint32_t) numbers;
    ARRAY(Cursor) cursors;
    ARRAY(Group) groups; /* by node */
    ChangeTree tree;
    Cost *costs;            /* by run */
    Interner startup_names; /* of the functions that any run folds as start-up frames */
} Builder;

static bool folds_startup(const Selection *run, const Location *location) {
    return location->is_internal == FOLD_STARTUP && !run->filter.with_internal;
}

static void add_startup_names(Builder *builder, const Selection *run) {
    ARRAY_EACH(location, &run->profile->locations) {
        if (folds_startup(run, location)) {
            const char *name = selection_label(run, location->function)->name;
            interner_add(&builder->startup_names, name, strlen(name));
        }
    }
}

static bool marks_startup(const Selection *run) {
    ARRAY_EACH(location, &run->profile->locations) {
        if (folds_startup(run, location)) {
            return true;
        }
    }
    return false;
}

/* An older profile does not mark its start-up frames, and would share no path with a newer one. */
static size_t count_startup_frames(const Builder *builder, const Selection *run, const Path *path) {
    size_t count = 0;
    for (; count + 1 < path->frames.count; count++) {
        const char *name = selection_label(run, path->frames.items[count].function)->name;
        if (!interner_find(&builder->startup_names, name, strlen(name))) {
            break;
        }
    }
    return count;
}

static void add_cursors(Builder *builder, size_t run, bool is_inverted) {
    const uint32_t *numbers = builder->comparison->matching.numbers[run];
    const Selection *selection = &builder->comparison->runs[run];
    const bool is_marked = marks_startup(selection);
    SELECTION_EACH(path, selection) {
        const size_t skipped = is_marked ? 0 : count_startup_frames(builder, selection, &path);
        uint32_t previous = 0;
        ARRAY_PUSH(&builder->cursors, (Cursor){run, builder->numbers.count, path.cost});
        for (size_t i = skipped; i < path.frames.count; i++) {
            const Location *frame =
                &path.frames.items[is_inverted ? path.frames.count - 1 - (i - skipped) : i];
            if (numbers[frame->function] != previous) {
                ARRAY_PUSH(&builder->numbers, previous = numbers[frame->function]);
            }
        }
        ARRAY_PUSH(&builder->numbers, 0);
    }
}

static int compare_cursors(const void *left, const void *right, void *numbers) {
    return COMPARE(((const uint32_t *)numbers)[((const Cursor *)left)->next],
                   ((const uint32_t *)numbers)[((const Cursor *)right)->next]);
}

static long double sum_of_means(const Change *change) {
    return change->before.mean + change->after.mean;
}

/* Adds the child that the cursor at `first` goes to, and returns the next child's first cursor. */
static size_t add_child(Builder *builder, uint32_t parent, size_t first) {
    const uint32_t *numbers = builder->numbers.items;
    Cursor *cursors = builder->cursors.items;
    const uint32_t number = numbers[cursors[first].next];
    size_t end = first;
    memset(builder->costs, 0, builder->comparison->run_count * sizeof(Cost));
    for (; end < builder->groups.items[parent].end && numbers[cursors[end].next] == number; end++) {
        cost_add(&builder->costs[cursors[end].run], &cursors[end].cost);
        cursors[end].next += number != 0;
    }
    const Change total = comparison_change(builder->comparison, builder->costs);
    if (number &&
        sum_of_means(&total) >= SMALLEST_SHARE * sum_of_means(&builder->comparison->whole)) {
        ARRAY_PUSH(&builder->tree, (ChangeNode){parent, number, total});
        ARRAY_PUSH(&builder->groups, (Group){first, end});
    }
    return end;
}

ChangeTree change_tree_compute(const Comparison *comparison, bool is_inverted) {
    Builder builder = {comparison, .costs = memory_allocate(comparison->run_count, sizeof(Cost))};
    for (size_t run = 0; run < comparison->run_count; run++) {
        add_startup_names(&builder, &comparison->runs[run]);
    }
    for (size_t run = 0; run < comparison->run_count; run++) {
        add_cursors(&builder, run, is_inverted);
    }
    ARRAY_PUSH(&builder.tree, (ChangeNode){.total = comparison->whole});
    ARRAY_PUSH(&builder.groups, (Group){0, builder.cursors.count});
    for (uint32_t node = 0; builder.cursors.count > 0 && node < builder.tree.count; node++) {
        const Group group = builder.groups.items[node];
        array_sort(builder.cursors.items + group.first, group.end - group.first, sizeof(Cursor),
                   compare_cursors, builder.numbers.items);
        for (size_t first = group.first; first < group.end;) {
            first = add_child(&builder, node, first);
        }
    }
    ARRAY_FREE(&builder.numbers);
    ARRAY_FREE(&builder.cursors);
    ARRAY_FREE(&builder.groups);
    interner_free(&builder.startup_names);
    free(builder.costs);
    return builder.tree;
}
