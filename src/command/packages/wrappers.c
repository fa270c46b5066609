#include "packages/wrappers.h"

#include "base/memory.h"

/* Apart from the program that it starts, a wrapper has less than this part of the cost. */
enum { NEGLIGIBLE = 20 };

typedef struct Context {
    uint32_t owner;     /* the unit of the user's innermost frame, or zero */
    bool is_in_program; /* a command that lasts for most of the run lies below that */
} Context;

typedef struct Candidate {
    bool starts_program; /* which has other code of the user's */
    int64_t other_cost;
} Candidate;

static Interner find_lasting_commands(const Profile *profile) {
    Interner names = {0};
    ARRAY_EACH(process, &profile->processes) {
        if (process->duration > profile->recording.duration / 2) {
            interner_add(&names, &process->command, sizeof(StringId));
        }
    }
    return names;
}

static Context *follow_stacks(const Packages *packages, const Profile *profile, Candidate *units) {
    Interner lasting = find_lasting_commands(profile);
    Context *contexts = memory_allocate(profile->stacks.count, sizeof *contexts);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const FunctionId function = profile_leaf(profile, id)->function;
        const CodeUnit *unit = packages_unit(packages, function);
        Context context = contexts[profile->stacks.items[id].parent];
        if (unit->is_mine) {
            const uint32_t owner = packages->unit_ids[function];
            units[context.owner].starts_program |= context.is_in_program && owner != context.owner;
            context = (Context){owner, false};
        } else if (unit->is_command) {
            context.is_in_program |=
                interner_find(&lasting, &profile->functions.items[function].name,
                              sizeof(StringId)) != 0;
        }
        contexts[id] = context;
    }
    interner_free(&lasting);
    return contexts;
}

void wrappers_exclude(Packages *packages, const Profile *profile) {
    if (profile->processes.count < 2 || profile->datasets.count == 0) {
        return;
    }
    Candidate *units = memory_allocate(interner_count(&packages->units) + 1, sizeof *units);
    Context *contexts = follow_stacks(packages, profile, units);
    int64_t total = 0;
    ARRAY_EACH(entry, &profile->datasets.items[0].entries) {
        const Context *context = &contexts[entry->stack];
        units[context->owner].other_cost += context->is_in_program ? 0 : entry->value;
        total += entry->value;
    }
    INTERNER_EACH(id, &packages->units) {
        CodeUnit *unit = interner_at(&packages->units, id);
        unit->is_mine &= !(unit->is_script && units[id].starts_program &&
                           units[id].other_cost < total / NEGLIGIBLE);
    }
    free(contexts);
    free(units);
}
