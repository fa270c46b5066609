#include "packages/stand_in.h"

#include "base/memory.h"

/* As parts of the whole cost. */
enum { NEGLIGIBLE = 50, SUBSTANTIAL = 5, LEAST_SELF = 20 };

/* A program's own package is of the first of these that has a substantial cost. */
typedef enum Rank {
    RANK_SCRIPT,
    RANK_LAUNCHER,
    RANK_STANDARD_SCRIPT,
    RANK_NATIVE,
    RANK_COUNT
} Rank;

/* What a stack has in its innermost process. */
typedef struct Ancestry {
    PackageId outermost[RANK_COUNT];
    PackageId innermost[RANK_COUNT];
    bool has_mine; /* in any process */
} Ancestry;

typedef struct Tally {
    int64_t total;
    int64_t mine;
    bool is_wall_mine; /* most of the wall-clock time is, as in a script that mainly waits */
    int64_t *outermost[RANK_COUNT]; /* by PackageId */
    int64_t *innermost[RANK_COUNT];
} Tally;

static Rank rank_of(const CodeUnit *unit) {
    const bool is_standard = unit->kind == SEAM_PACKAGE_STANDARD;
    if (!unit->is_script) {
        return is_standard ? RANK_COUNT : RANK_NATIVE;
    }
    return is_standard ? RANK_STANDARD_SCRIPT : unit->is_launcher ? RANK_LAUNCHER : RANK_SCRIPT;
}

static Ancestry extend(Ancestry above, const CodeUnit *unit) {
    const Rank rank = rank_of(unit);
    if (unit->is_command) {
        above = (Ancestry){.has_mine = above.has_mine};
    }
    if (rank < RANK_COUNT) {
        above.outermost[rank] = above.outermost[rank] ? above.outermost[rank] : unit->package;
        above.innermost[rank] = unit->package;
    }
    above.has_mine |= unit->is_mine;
    return above;
}

/* It goes by CPU time if there is any, so that idle threads do not count. */
static const Dataset *choose_dataset(const Profile *profile) {
    const Dataset *cpu = profile_dataset(profile, "cpu");
    return cpu && cpu->entries.count > 0 ? cpu : profile->datasets.items;
}

/* Only each process's first thread counts, since the others may all be idle. */
static bool is_mostly_mine(const Profile *profile, const Dataset *wall, const Ancestry *stacks) {
    int64_t lead = 0;
    ARRAY_EACH(entry, &wall->entries) {
        if (thread_is_first_of_process(&profile->threads.items[entry->thread])) {
            lead += stacks[entry->stack].has_mine ? entry->value : -entry->value;
        }
    }
    return lead > 0;
}

static void count_costs(const Packages *packages, const Profile *profile, Tally *tally) {
    Ancestry *stacks = memory_allocate(profile->stacks.count, sizeof *stacks);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const Ancestry *above = &stacks[profile->stacks.items[id].parent];
        stacks[id] =
            profile_folds_leaf(profile, id)
                ? *above
                : extend(*above, packages_unit(packages, profile_leaf(profile, id)->function));
    }
    ARRAY_EACH(entry, &choose_dataset(profile)->entries) {
        const Ancestry *stack = &stacks[entry->stack];
        tally->total += entry->value;
        tally->mine += stack->has_mine ? entry->value : 0;
        for (Rank rank = 0; rank < RANK_COUNT; rank++) {
            tally->outermost[rank][stack->outermost[rank]] += entry->value;
            tally->innermost[rank][stack->innermost[rank]] += entry->value;
        }
    }
    const Dataset *wall = profile_dataset(profile, "wall");
    tally->is_wall_mine = wall && is_mostly_mine(profile, wall, stacks);
    free(stacks);
}

static PackageId find_dearest(const Packages *packages, const int64_t *costs) {
    PackageId dearest = 0;
    INTERNER_EACH(id, &packages->names)
        dearest = costs[id] > (dearest ? costs[dearest] : 0) ? id : dearest;
    return dearest;
}

/* "org.acme.cli" and "org.acme.core" are parts of one program. */
static bool is_related(const char *name, const char *other) {
    const char *first_dot = strchr(name, '.');
    const char *second_dot = first_dot && !strchr(name, '/') ? strchr(first_dot + 1, '.') : NULL;
    return strncmp(name, other, second_dot ? (size_t)(second_dot + 1 - name) : SIZE_MAX) == 0;
}

static int64_t sum_related(const Packages *packages, PackageId package, const int64_t *costs) {
    int64_t sum = 0;
    INTERNER_EACH(id, &packages->names)
        sum += is_related(packages_name(packages, package), packages_name(packages, id)) ? costs[id]
                                                                                         : 0;
    return sum;
}

static PackageId choose(const Packages *packages, const Tally *tally) {
    Rank rank = 0;
    while (rank < RANK_NATIVE &&
           tally->total - tally->outermost[rank][0] <= tally->total / SUBSTANTIAL) {
        rank++;
    }
    /* A program may be little more than a `main` that calls its own library. */
    const PackageId program = find_dearest(packages, tally->outermost[rank]);
    return sum_related(packages, program, tally->innermost[rank]) >= tally->total / LEAST_SELF
               ? program
               : find_dearest(packages, tally->innermost[rank]);
}

static bool is_mine_negligible(const Packages *packages, const Tally *tally) {
    bool has_mine = false;
    INTERNER_EACH(id, &packages->units)
        has_mine |= ((const CodeUnit *)interner_at(&packages->units, id))->is_mine;
    return !has_mine || (tally->mine < tally->total / NEGLIGIBLE && !tally->is_wall_mine);
}

void stand_in_choose(Packages *packages, const Profile *profile) {
    if (profile->datasets.count == 0) {
        return;
    }
    const size_t count = interner_count(&packages->names) + 1;
    int64_t *costs = memory_allocate(2 * count * RANK_COUNT, sizeof *costs);
    Tally tally = {0};
    for (Rank rank = 0; rank < RANK_COUNT; rank++) {
        tally.outermost[rank] = costs + 2 * count * rank;
        tally.innermost[rank] = tally.outermost[rank] + count;
    }
    count_costs(packages, profile, &tally);
    packages->stand_in = is_mine_negligible(packages, &tally) ? choose(packages, &tally) : 0;
    free(costs);
    if (!packages->stand_in) {
        return;
    }
    packages->basis = MINE_STAND_IN;
    INTERNER_EACH(id, &packages->units) {
        CodeUnit *unit = interner_at(&packages->units, id);
        unit->is_mine |=
            !unit->is_command && is_related(packages_name(packages, packages->stand_in),
                                            packages_name(packages, unit->package));
    }
}
