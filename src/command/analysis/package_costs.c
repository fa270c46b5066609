#include "analysis/package_costs.h"

#include "base/memory.h"

typedef struct PackageSum {
    PackageCost cost;
    StackId last_stack;
    bool is_listed;
} PackageSum;

static int compare_packages(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const Packages *packages = &ordering->selection->packages;
    const PackageCost *a = left;
    const PackageCost *b = right;
    const int order =
        flat_compare_costs(ordering->key, a->self.value, a->total, b->self.value, b->total);
    return order ? order
                 : strcmp(packages_name(packages, a->package), packages_name(packages, b->package));
}

PackageCosts package_costs_compute(const Selection *selection, SortKey key) {
    PackageSum *sums =
        memory_allocate(interner_count(&selection->packages.names) + 1, sizeof *sums);
    SELECTION_EACH(path, selection) {
        ARRAY_EACH(frame, &path.frames) {
            PackageSum *sum = &sums[selection_unit(selection, frame->function)->package];
            sum->cost.total += sum->last_stack != path.stack ? path.cost.value : 0;
            sum->last_stack = path.stack;
            sum->is_listed |= selection_lists(selection, frame->function);
            if (frame == ARRAY_LAST(&path.frames)) {
                cost_add(&sum->cost.self, &path.cost);
            }
        }
    }
    PackageCosts costs = {0};
    INTERNER_EACH(id, &selection->packages.names) {
        sums[id].cost.package = id;
        if (sums[id].is_listed) {
            ARRAY_PUSH(&costs, sums[id].cost);
        }
    }
    ARRAY_SORT(&costs, compare_packages, (&(Ordering){selection, key}));
    free(sums);
    return costs;
}
