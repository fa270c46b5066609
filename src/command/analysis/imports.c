#include "analysis/imports.h"

#include "base/memory.h"

Span imports_module_of(const Selection *selection, FunctionId function) {
    const char *name = selection_label(selection, function)->name;
    CONVENTIONS_EACH(conventions, selection->filter.adapters) {
        const size_t bracket = conventions->top_level ? strlen(conventions->top_level) - 1 : 0;
        if (bracket > 0 && strncmp(name, conventions->top_level, bracket) == 0 &&
            name[bracket] == ' ' && name[bracket + 1]) {
            return (Span){name + bracket + 1, name + strlen(name) - 1};
        }
    }
    return (Span){name, name};
}

/* By FunctionId. Only a script or a builtin can be one. */
static bool *find_loaders(const Selection *selection) {
    const Profile *profile = selection->profile;
    bool *loads = memory_allocate(profile->functions.count, sizeof *loads);
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        const Function *function = &profile->functions.items[id];
        loads[id] = (selection_unit(selection, id)->is_script ||
                     (function->layer == SEAM_LAYER_RUNTIME && !function->file)) &&
                    conventions_plumbing(selection->filter.adapters, profile, function) &
                        SEAM_PLUMBING_LOADS;
    }
    return loads;
}

/* A program that is not the user's often runs whole in the top level of a module that it loads. */
static bool ends_import(const Selection *selection, FunctionId function) {
    const CodeUnit *unit = selection_unit(selection, function);
    return unit->is_command || (unit->is_mine && selection->packages.basis == MINE_STAND_IN);
}

Imports imports_compute(const Selection *selection) {
    const Profile *profile = selection->profile;
    Imports imports = {.is_import = memory_allocate(profile->stacks.count, sizeof(bool))};
    bool *loads = find_loaders(selection);
    FunctionId *modules = memory_allocate(profile->stacks.count, sizeof *modules);
    FunctionId *loaders = memory_allocate(profile->stacks.count, sizeof *loaders);
    int64_t *totals = memory_allocate(profile->functions.count, sizeof *totals);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const StackId parent = profile->stacks.items[id].parent;
        const FunctionId function = profile_leaf(profile, id)->function;
        imports.is_import[id] =
            loads[function] || (imports.is_import[parent] && !ends_import(selection, function));
        if (!imports.is_import[id]) {
            continue;
        }
        /* A module of the user's is slow to load if what it imports is. */
        const bool is_outermost =
            (!modules[parent] || selection_unit(selection, modules[parent])->is_mine) &&
            !selection_folds_leaf(selection, id) &&
            span_size(imports_module_of(selection, function)) > 0;
        modules[id] = is_outermost ? function : modules[parent];
        loaders[id] = imports.is_import[parent] ? loaders[parent] : function;
        totals[loaders[id]] += selection->stacks[id].value;
        if (!imports.loader || totals[loaders[id]] > totals[imports.loader]) {
            imports.loader = loaders[id];
        }
        imports.total += selection->stacks[id].value;
        totals[modules[id]] += selection->stacks[id].value;
        if (modules[id] && totals[modules[id]] > imports.dearest_total) {
            imports.dearest = modules[id];
            imports.dearest_total = totals[modules[id]];
        }
    }
    free(totals);
    free(loaders);
    free(modules);
    free(loads);
    return imports;
}
