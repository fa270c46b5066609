#include "diff/grouping.h"

#include "analysis/mine.h"
#include "base/memory.h"
#include "model/builder.h"

typedef struct Grouper {
    const Selection *from;
    ProfileBuilder builder;
    StackId *stacks;       /* the new one for each old */
    ARRAY(bool) is_listed; /* by new FunctionId */
} Grouper;

/* `member` is one of the old functions that the group is made of. */
static StackId push_group(Grouper *grouper, StackId parent, const Function *group,
                          FunctionId member) {
    const Profile *profile = grouper->builder.profile;
    const FunctionId id = builder_function(&grouper->builder, group);
    *ARRAY_AT(&grouper->is_listed, id) |= selection_lists(grouper->from, member);
    return profile_leaf(profile, parent)->function == id
               ? parent
               : builder_push(&grouper->builder, parent, &(Location){.function = id});
}

static void group_by_package(Grouper *grouper) {
    const Selection *from = grouper->from;
    for (StackId id = 1; id < from->profile->stacks.count; id++) {
        const FunctionId function = profile_leaf(from->profile, id)->function;
        const PackageId package = selection_unit(from, function)->package;
        grouper->stacks[id] = grouper->stacks[from->profile->stacks.items[id].parent];
        if (selection_shows_leaf(from, id)) {
            const char *name = packages_name(&from->packages, package);
            const Function group = {.name = profile_add_string(grouper->builder.profile, name),
                                    .variant = packages_is_mine(&from->packages, package)};
            grouper->stacks[id] = push_group(grouper, grouper->stacks[id], &group, function);
        }
    }
}

static StackId push_line(Grouper *grouper, LineKey key) {
    const char *name =
        key.function ? selection_label(grouper->from, key.function)->name : "(outside your code)";
    const Function group = {.name = profile_add_string(grouper->builder.profile, name),
                            .file = key.file,
                            .line = key.line};
    return push_group(grouper, 0, &group, key.function);
}

/*
 * A function's lines that have no cost find their partners in another run too. So a line that has
 * been edited cannot be taken for one of those.
 */
static void add_other_lines(Grouper *grouper, FunctionId id, uint32_t last_sampled) {
    const Profile *profile = grouper->from->profile;
    const Function *function = &profile->functions.items[id];
    const uint32_t last = MAX(function->last_line, last_sampled);
    size_t row = ARRAY_COUNT_UP_TO(&profile->source, (&(SourceLine){function->file, last, 0}),
                                   source_line_compare);
    for (; row > 0 && profile->source.items[row - 1].file == function->file &&
           profile->source.items[row - 1].line >= function->line;
         row--) {
        push_line(grouper, (LineKey){id, function->file, profile->source.items[row - 1].line});
    }
}

static void group_by_line(Grouper *grouper) {
    const Profile *profile = grouper->from->profile;
    StackId *owners = mine_owners(grouper->from);
    uint32_t *last_lines = memory_allocate(profile->functions.count, sizeof *last_lines);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const LineKey key = mine_key(profile, owners[id]);
        const StackId parent = profile->stacks.items[id].parent;
        grouper->stacks[id] =
            owners[id] == id || !parent ? push_line(grouper, key) : grouper->stacks[parent];
        if (key.file == profile->functions.items[key.function].file &&
            key.line > last_lines[key.function]) {
            last_lines[key.function] = key.line;
        }
    }
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        if (last_lines[id]) {
            add_other_lines(grouper, id, last_lines[id]);
        }
    }
    free(last_lines);
    free(owners);
}

/* It has the same strings under the same ids, and one thread. */
static void begin_profile(const Profile *from, Profile *profile) {
    profile_init(profile);
    interner_free(&profile->strings);
    profile->strings = interner_copy(&from->strings);
    profile->recording.directory = from->recording.directory;
    ARRAY_EACH(line, &from->source)
        ARRAY_PUSH(&profile->source, *line);
    ARRAY_PUSH(&profile->threads, (ProfileThread){0});
}

static void add_dataset(const Grouper *grouper) {
    const Selection *from = grouper->from;
    Profile *profile = grouper->builder.profile;
    Dataset dataset = {.metric = profile_add_string(profile, "cost"),
                       .unit = profile_add_string(profile, from->unit)};
    ARRAY_EACH(entry, &from->dataset->entries) {
        if (selection_keeps(from, entry)) {
            ARRAY_PUSH(&dataset.entries, (Entry){.value = selection_value(from, entry),
                                                 .thread = 1,
                                                 .stack = grouper->stacks[entry->stack],
                                                 .samples = entry->samples});
        }
    }
    ARRAY_PUSH(&profile->datasets, dataset);
}

void grouping_apply(Grouping grouping, const Selection *from, Profile *profile,
                    Selection *selection) {
    Grouper grouper = {.from = from,
                       .builder = {.profile = profile},
                       .stacks = memory_allocate(from->profile->stacks.count, sizeof(StackId))};
    begin_profile(from->profile, profile);
    (grouping == GROUPING_MINE ? group_by_line : group_by_package)(&grouper);
    add_dataset(&grouper);
    Error ignored; /* an empty filter is always valid */
    selection_init(selection, profile, &(Filter){.adapters = from->filter.adapters}, &ignored);
    if (from->is_listed) {
        (void)ARRAY_AT(&grouper.is_listed, profile->functions.count);
        selection->is_listed = grouper.is_listed.items;
    } else {
        ARRAY_FREE(&grouper.is_listed);
    }
    builder_free(&grouper.builder);
    free(grouper.stacks);
}
