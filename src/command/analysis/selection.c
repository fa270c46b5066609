#include "analysis/selection.h"

#include <math.h>

#include "analysis/patterns.h"
#include "base/memory.h"

double cost_margin(const Cost *part, const Cost *whole) {
    const double two_sided_95 = 1.96;
    if (whole->value == 0) {
        return 0;
    }
    /* With equal weights this is the binomial p(1 - p) / n. */
    const double share = (double)part->value / (double)whole->value;
    const double variance = (1 - share) * (1 - share) * part->squares +
                            share * share * fmax(whole->squares - part->squares, 0);
    return two_sided_95 * sqrt(variance) / (double)whole->value;
}

/* Whether "samples" is a metric beside the datasets' own. An imported profile may have none. */
static bool can_count_samples(const Profile *profile) {
    if (profile_dataset(profile, "samples")) {
        return false;
    }
    ARRAY_EACH(entry, &profile->datasets.items[0].entries) {
        if (entry->samples > 0) {
            return true;
        }
    }
    return !profile->recording.origin;
}

static bool choose_metric(Selection *selection, const char *metric, Error *error) {
    const Profile *profile = selection->profile;
    const bool has_samples = metric && can_count_samples(profile);
    const bool counts_samples = has_samples && strcmp(metric, "samples") == 0;
    Error known = {""};
    ARRAY_EACH(dataset, &profile->datasets) {
        const char *name = profile_string(profile, dataset->metric);
        if (!metric || counts_samples || strcmp(name, metric) == 0) {
            selection->dataset = dataset;
            selection->counts_samples = counts_samples;
            selection->metric = counts_samples ? "samples" : name;
            selection->unit = counts_samples ? "count" : profile_string(profile, dataset->unit);
            return true;
        }
        error_format(&known, "%s%s%s", known.message, known.message[0] ? ", " : "", name);
    }
    return FAIL(error, "the profile has no metric \"%s\"; it has %s%s", metric, known.message,
                has_samples ? ", samples" : "");
}

/* Which stacks have a marked function on them. NULL stays NULL. */
static bool *stacks_through(const Profile *profile, const bool *functions) {
    bool *stacks = functions ? memory_allocate(profile->stacks.count, sizeof *stacks) : NULL;
    for (StackId id = 1; stacks && id < profile->stacks.count; id++) {
        stacks[id] = stacks[profile->stacks.items[id].parent] ||
                     functions[profile_leaf(profile, id)->function];
    }
    return stacks;
}

bool selection_keeps(const Selection *selection, const Entry *entry) {
    const Filter *filter = &selection->filter;
    const uint32_t layer = profile_leaf(selection->profile, entry->stack)->layer;
    return (!selection->is_kept || selection->is_kept[entry->stack]) &&
           !(selection->is_dropped && selection->is_dropped[entry->stack]) &&
           (!selection->has_thread || selection->has_thread[entry->thread]) &&
           (!filter->layers || filter->layers >> layer & 1) && entry->time >= filter->from &&
           (!filter->to || entry->time < filter->to);
}

int64_t selection_value(const Selection *selection, const Entry *entry) {
    if (!selection_keeps(selection, entry)) {
        return 0;
    }
    return selection->counts_samples ? entry->samples : entry->value;
}

static void add_entries(Selection *selection) {
    const Profile *profile = selection->profile;
    const Filter *filter = &selection->filter;
    selection->total = selection->unfiltered = (Cost){0};
    memset(selection->layers, 0, sizeof selection->layers);
    selection->stacks = memory_allocate(profile->stacks.count, sizeof(Cost));
    selection->threads = memory_allocate(profile->threads.count, sizeof(Cost));
    ARRAY_EACH(entry, &selection->dataset->entries) {
        const uint32_t layer = profile_leaf(profile, entry->stack)->layer;
        const int64_t value = selection->counts_samples ? entry->samples : entry->value;
        const Cost cost = {value, entry->samples,
                           entry->samples ? (double)value * (double)value / entry->samples : 0};
        cost_add(&selection->unfiltered, &cost);
        if (!selection_keeps(selection, entry)) {
            continue;
        }
        cost_add(&selection->total, &cost);
        cost_add(&selection->layers[layer], &cost);
        cost_add(&selection->stacks[entry->stack], &cost);
        cost_add(&selection->threads[entry->thread], &cost);
    }
    const bool has_graph = selection->dataset->shape != SHAPE_STACKS &&
                           !selection->counts_samples && !filter_needs_stacks(filter);
    selection->graph =
        has_graph ? graph_build(profile, selection->dataset, selection->has_thread) : (Graph){0};
}

int64_t *selection_cut_costs(const Selection *selection) {
    int64_t *costs = memory_allocate(selection->profile->functions.count, sizeof *costs);
    if (selection->dataset->shape != SHAPE_STACKS || selection->counts_samples ||
        !filter_spans_metrics(&selection->filter)) {
        return costs;
    }
    ARRAY_EACH(edge, &selection->dataset->edges) {
        if (!selection->has_thread || selection->has_thread[edge->thread]) {
            costs[edge->callee] =
                sum_up_to(costs[edge->callee], edge->value, selection->total.value);
        }
    }
    return costs;
}

static bool folds_as_inlined(const Selection *selection, StackId stack) {
    const Profile *profile = selection->profile;
    const Location *leaf = profile_leaf(profile, stack);
    const StackId parent = profile->stacks.items[stack].parent;
    return selection->filter.without_inlined && leaf->is_inlined && parent &&
           profile->functions.items[leaf->function].module &&
           profile_leaf(profile, parent)->is_internal != FOLD_STARTUP;
}

bool selection_folds_leaf(const Selection *selection, StackId stack) {
    return profile_folds_leaf(selection->profile, stack) || folds_as_inlined(selection, stack);
}

bool selection_shows_leaf(const Selection *selection, StackId stack) {
    return (selection->filter.with_internal || !profile_folds_leaf(selection->profile, stack)) &&
           !folds_as_inlined(selection, stack);
}

/* Over the whole profile, so that a label means the same under any filter. */
static void tell_functions_apart(Selection *selection) {
    const Profile *profile = selection->profile;
    selection->is_shown = memory_allocate(profile->functions.count, sizeof *selection->is_shown);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        selection->is_shown[profile_leaf(profile, id)->function] |=
            selection_shows_leaf(selection, id);
    }
    ARRAY_EACH(dataset, &profile->datasets) {
        ARRAY_EACH(edge, &dataset->edges)
            selection->is_shown[edge->callee] = selection->is_shown[profile_caller(profile, edge)] =
                true;
    }
    labels_tell_apart(&selection->labels, selection->is_shown);
}

static bool lists_any(const Selection *selection, Error *error) {
    const Filter *filter = &selection->filter;
    bool is_any_hidden = false;
    for (FunctionId id = 1; selection->is_listed && id < selection->profile->functions.count;
         id++) {
        if (selection->is_listed[id] && selection->is_shown[id]) {
            return true;
        }
        is_any_hidden |= selection->is_listed[id];
    }
    if (is_any_hidden) {
        return FAIL(error, "only the VM's own frames match \"%s\"; add --vm to list them",
                    filter->function ? filter->function
                    : filter->file   ? filter->file
                                     : filter->package);
    }
    return !selection->is_listed ||
           FAIL(error, "no function matches all of --function, --file and --package");
}

/* Takes `matches`, and leaves listed only the functions that it marks. NULL marks all. */
static void narrow_list(Selection *selection, bool *matches) {
    for (FunctionId id = 0; matches && id < selection->profile->functions.count; id++) {
        matches[id] &= selection_lists(selection, id);
    }
    if (matches) {
        free(selection->is_listed);
        selection->is_listed = matches;
    }
}

static bool choose_listed(Selection *selection, Error *error) {
    const Filter *filter = &selection->filter;
    bool *files = NULL;
    bool *packages = NULL;
    const bool is_valid =
        patterns_match_functions(selection, filter->function, true, &selection->is_listed, error) &&
        patterns_match_files(selection, filter->file, &files, error) &&
        patterns_match_packages(selection, filter->package, &packages, error);
    narrow_list(selection, files);
    narrow_list(selection, packages);
    return is_valid && lists_any(selection, error);
}

static bool choose_mine(Selection *selection, Error *error) {
    bool *is_mine = NULL;
    const bool is_valid = patterns_match_mine(selection, selection->filter.mine, &is_mine, error);
    if (is_valid && is_mine) {
        packages_set_mine(&selection->packages, selection->profile, is_mine);
    }
    free(is_mine);
    return is_valid;
}

static void keep_listed(Selection *selection) {
    bool *kept = stacks_through(selection->profile, selection->is_listed);
    for (StackId id = 0; selection->is_kept && id < selection->profile->stacks.count; id++) {
        kept[id] &= selection->is_kept[id];
    }
    free(selection->is_kept);
    selection->is_kept = kept;
}

bool selection_init(Selection *selection, const Profile *profile, const Filter *filter,
                    Error *error) {
    bool *focus = NULL;
    bool *exclude = NULL;
    *selection = (Selection){.profile = profile, .filter = *filter};
    packages_init(&selection->packages, profile, filter->adapters);
    labels_init(&selection->labels, profile, &selection->packages);
    tell_functions_apart(selection);
    const bool is_valid =
        choose_metric(selection, filter->metric, error) && choose_mine(selection, error) &&
        choose_listed(selection, error) &&
        patterns_match_functions(selection, filter->focus, true, &focus, error) &&
        patterns_match_functions(selection, filter->exclude, false, &exclude, error) &&
        patterns_match_threads(selection, filter->thread, &selection->has_thread, error);
    if (is_valid) {
        selection->is_kept = stacks_through(profile, focus);
        selection->is_dropped = stacks_through(profile, exclude);
        if (filter->keeps_listed && selection->is_listed) {
            keep_listed(selection);
        }
        add_entries(selection);
        if (filter_spans_metrics(filter)) {
            counts_init(&selection->counts, profile, selection->has_thread);
        }
    }
    free(focus);
    free(exclude);
    return is_valid;
}

void selection_derive_threads(const Selection *selection, bool *threads, Selection *derived) {
    *derived = *selection;
    derived->has_thread = threads;
    add_entries(derived);
}

bool selection_derive(const Selection *selection, const char *metric, Selection *derived) {
    Error ignored;
    *derived = *selection;
    if ((strcmp(metric, "samples") != 0 && !profile_dataset(selection->profile, metric)) ||
        !choose_metric(derived, metric, &ignored)) {
        return false;
    }
    add_entries(derived);
    return true;
}

void selection_free_derived(Selection *derived) {
    free(derived->stacks);
    free(derived->threads);
    graph_free(&derived->graph);
}

void selection_free(Selection *selection) {
    labels_free(&selection->labels);
    packages_free(&selection->packages);
    counts_free(&selection->counts);
    free(selection->is_listed);
    free(selection->is_shown);
    free(selection->is_kept);
    free(selection->is_dropped);
    free(selection->has_thread);
    selection_free_derived(selection);
}

/*
 * Keeps the outer frames that the last path shares, which are most. A stack's id is above its
 * parent's, so the two paths meet where their ids do.
 */
static void list_frames(const Selection *selection, Path *path) {
    const Profile *profile = selection->profile;
    const Stack *stacks = profile->stacks.items;
    size_t shared = path->stacks.count;
    size_t added = 0;
    for (StackId id = path->stack;; id = stacks[id].parent) {
        while (shared > 0 && path->stacks.items[shared - 1] > id) {
            shared--;
        }
        if (!id || (shared > 0 && path->stacks.items[shared - 1] == id)) {
            break;
        }
        added += selection_shows_leaf(selection, id);
    }
    size_t depth = shared + added;
    path->shared = shared;
    ARRAY_RESERVE(&path->stacks, depth);
    ARRAY_RESERVE(&path->locations, depth);
    ARRAY_RESERVE(&path->frames, depth);
    path->stacks.count = path->locations.count = path->frames.count = depth;
    for (StackId id = path->stack; depth > shared; id = stacks[id].parent) {
        if (selection_shows_leaf(selection, id)) {
            path->stacks.items[--depth] = id;
            path->locations.items[depth] = stacks[id].location;
            path->frames.items[depth] = *profile_leaf(profile, id);
        }
    }
}

/*
 * Depth first, each path shares all that it can with the last one, so a whole walk takes time in
 * proportion to the stacks, however deep they are. A stack's id is above its parent's.
 */
static void order_stacks(const Selection *selection, Path *path) {
    const Stack *stacks = selection->profile->stacks.items;
    const StackId count = (StackId)selection->profile->stacks.count;
    /* First the number of selected stacks in each subtree, and then where its next one goes. */
    uint32_t *places = memory_allocate(count, sizeof *places);
    for (StackId id = count - 1; id > 0; id--) {
        places[id] += selection->stacks[id].value > 0;
        places[stacks[id].parent] += places[id];
    }
    ARRAY_RESERVE(&path->order, places[0]);
    path->order.count = places[0];
    for (StackId id = 1; id < count; id++) {
        const uint32_t size = places[id];
        places[id] = places[stacks[id].parent];
        places[stacks[id].parent] -= size;
        if (selection->stacks[id].value > 0) {
            path->order.items[--places[id]] = id;
        }
    }
    free(places);
}

bool selection_next(const Selection *selection, Path *path) {
    enum { STACKS_AHEAD = 16 };
    const Profile *profile = selection->profile;
    if (!path->stack) {
        order_stacks(selection, path);
    }
    if (path->order.count > STACKS_AHEAD) {
        const StackId later = path->order.items[path->order.count - STACKS_AHEAD];
        __builtin_prefetch(&selection->stacks[later]);
        __builtin_prefetch(profile_leaf(profile, later));
    }
    if (path->order.count > 0) {
        path->stack = path->order.items[--path->order.count];
        path->cost = selection->stacks[path->stack];
        path->layer = profile_leaf(profile, path->stack)->layer;
        list_frames(selection, path);
        return true;
    }
    ARRAY_FREE(&path->order);
    ARRAY_FREE(&path->frames);
    ARRAY_FREE(&path->locations);
    ARRAY_FREE(&path->stacks);
    return false;
}
