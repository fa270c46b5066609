#include "analysis/vm.h"

#include "analysis/lines.h"

/* Such as "(startup)", or "(generated code)" that nobody has named. */
static bool is_no_function(const Profile *profile, const Location *leaf) {
    const Function *function = &profile->functions.items[leaf->function];
    return !function->module && !function->file && !leaf->is_internal &&
           (leaf->layer == SEAM_LAYER_NATIVE || leaf->layer == SEAM_LAYER_JIT) &&
           profile_string(profile, function->name)[0] == '(';
}

/* It goes by whose code it is, so free() is elsewhere even if the collector has called it. */
static VmPartKind part_of(const Profile *profile, const Location *leaf) {
    if (leaf->layer == SEAM_LAYER_KERNEL || leaf->layer == SEAM_LAYER_WAIT) {
        return VM_ELSEWHERE;
    }
    if (leaf->code) {
        return leaf->layer == SEAM_LAYER_SCRIPT ? VM_OWN_CODE : VM_GENERATED;
    }
    if (is_no_function(profile, leaf)) {
        return VM_NO_FUNCTION;
    }
    if (profile->functions.items[leaf->function].layer == SEAM_LAYER_NATIVE) {
        return VM_ELSEWHERE;
    }
    return leaf->layer == SEAM_LAYER_JIT ? VM_GENERATED : VM_OWN_CODE;
}

/* An interpreter, a trace and a C function without a name say less than the frame above them. */
static const Location *listed_frame(const Profile *profile, const Path *path, VmPartKind part) {
    const Location *leaf = profile_leaf(profile, path->stack);
    const Location *shown = ARRAY_LAST(&path->frames);
    const Function *functions = profile->functions.items;
    const bool says_little = part == VM_GENERATED ? !functions[shown->function].module
                                                  : leaf->layer == SEAM_LAYER_SCRIPT ||
                                                        functions[leaf->function].address;
    return vm_includes(part) && says_little ? shown : leaf;
}

VmPlace vm_place(const Profile *profile, const Path *path) {
    const Location *leaf = profile_leaf(profile, path->stack);
    const VmPartKind part = part_of(profile, leaf);
    return (VmPlace){part, listed_frame(profile, path, part),
                     part == VM_GENERATED ? profile->codes.items[leaf->code].tier : 0};
}

static void add_tier(VmFunction *function, StringId name, const Cost *cost) {
    ARRAY_EACH(tier, &function->tiers) {
        if (tier->name == name) {
            cost_add(&tier->self, cost);
            return;
        }
    }
    ARRAY_PUSH(&function->tiers, (VmTier){name, *cost});
}

static void add_path(VmReport *report, Interner *functions, const Selection *selection,
                     const Path *path) {
    const VmPlace place = vm_place(selection->profile, path);
    const VmPartKind part = place.part;
    const Location *frame = place.frame;
    cost_add(&report->parts[part].cost, &path->cost);
    cost_add(&report->parts[part].layers[path->layer], &path->cost);
    if (!selection_lists(selection, frame->function)) {
        return;
    }
    VmFunction *function = interner_put(&functions[part], &frame->function, sizeof(FunctionId));
    function->function = frame->function;
    function->layers[path->layer] += path->cost.value;
    cost_add(&function->self, &path->cost);
    if (place.tier) {
        add_tier(function, place.tier, &path->cost);
    }
    if (frame->bytecode || frame->line) {
        ARRAY_PUSH(&function->ranges, (VmRange){frame->file, frame->line, frame->bytecode,
                                                frame->bytecode, path->cost});
    }
}

static int compare_places(const void *left, const void *right, void *context) {
    (void)context;
    const VmRange *a = left;
    const VmRange *b = right;
    int order = COMPARE(a->first, b->first);
    order = order ? order : COMPARE(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

static int compare_ranges(const void *left, const void *right, void *context) {
    const int order =
        COMPARE(((const VmRange *)right)->self.value, ((const VmRange *)left)->self.value);
    return order ? order : compare_places(left, right, context);
}

/* Whether the bytecodes between two sampled ones are of their line too. */
static bool is_continued(const Profile *profile, FunctionId function, const VmRange *range,
                         const VmRange *next) {
    enum { WIDEST_GUESSED_GAP = 8 }; /* where there is no listing, or it has no lines */
    if (range->file != next->file || range->line != next->line || !range->last != !next->first) {
        return false;
    }
    const Instruction *from = instructions_find(profile, function, range->last - 1);
    const Instruction *to = instructions_find(profile, function, next->first - 1);
    if (!from || !to || !from->line) {
        /* With no lines to end a range, a listed bytecode that has no samples does. */
        return next->first - range->last <= WIDEST_GUESSED_GAP && (!from || !to || to - from <= 1);
    }
    while (from < to && from->line == to->line) {
        from++;
    }
    return from == to;
}

static void join_ranges(const Profile *profile, VmFunction *function) {
    size_t count = 0;
    ARRAY_SORT(&function->ranges, compare_places, NULL);
    ARRAY_EACH(next, &function->ranges) {
        VmRange *last = count > 0 ? &function->ranges.items[count - 1] : NULL;
        if (last && is_continued(profile, function->function, last, next)) {
            last->last = next->last;
            cost_add(&last->self, &next->self);
        } else {
            function->ranges.items[count++] = *next;
        }
    }
    function->ranges.count = count;
    ARRAY_SORT(&function->ranges, compare_ranges, NULL);
}

static int compare_tiers(const void *left, const void *right, void *context) {
    (void)context;
    const VmTier *a = left;
    const VmTier *b = right;
    return a->self.value != b->self.value ? COMPARE(b->self.value, a->self.value)
                                          : COMPARE(a->name, b->name);
}

static int compare_functions(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const VmFunction *a = left;
    const VmFunction *b = right;
    const int order = flat_compare_costs(ordering->key, a->self.value, 0, b->self.value, 0);
    return order ? order
                 : flat_compare_functions(ordering->selection, ordering->key, a->function,
                                          b->function);
}

static void add_samples(VmReport *report, const Selection *selection, SortKey key) {
    Interner functions[VM_PART_COUNT];
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        functions[kind] = INTERNER_OF(VmFunction);
    }
    SELECTION_EACH(path, selection)
        add_path(report, functions, selection, &path);
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        VmPart *part = &report->parts[kind];
        INTERNER_EACH(id, &functions[kind]) {
            VmFunction *function = interner_at(&functions[kind], id);
            join_ranges(selection->profile, function);
            ARRAY_SORT(&function->tiers, compare_tiers, NULL);
            ARRAY_PUSH(&part->functions, *function);
        }
        ARRAY_SORT(&part->functions, compare_functions, (&(Ordering){selection, key}));
        interner_free(&functions[kind]);
        if (vm_includes(kind)) {
            cost_add(&report->in_vm, &part->cost);
        }
    }
}

VmReport vm_compute(const Selection *selection, SortKey key) {
    VmReport report = {0};
    add_samples(&report, selection, key);
    vm_group_measures(&report, selection->profile);
    return report;
}

void vm_free(VmReport *report) {
    for (VmPartKind kind = 0; kind < VM_PART_COUNT; kind++) {
        ARRAY_EACH(function, &report->parts[kind].functions) {
            ARRAY_FREE(&function->tiers);
            ARRAY_FREE(&function->ranges);
        }
        ARRAY_FREE(&report->parts[kind].functions);
    }
    for (VmGroup group = 0; group < VM_GROUP_COUNT; group++) {
        ARRAY_FREE(&report->groups[group]);
    }
}
