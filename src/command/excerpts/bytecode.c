#include "excerpts/bytecode.h"

#include "base/memory.h"

enum { BUDGET = 16 << 10 }; /* in instructions, each of which takes about two bytes of the file */

typedef struct Listed {
    FunctionId function;
    int64_t length;
    int64_t cost;
} Listed;

/* Instructions of one function that came in a row. */
typedef struct Run {
    FunctionId function;
    const RawInstruction *first;
    const RawInstruction *end;
} Run;

typedef ARRAY(Run) Runs;

/* Each process that runs a function lists it, so its length is that of the longest listing. */
static Runs gather(const Naming *naming, Listed *functions) {
    Runs runs = {0};
    ARRAY_EACH(raw, &naming->capture->definitions.instructions) {
        if (runs.count == 0 || raw->wire.function != raw[-1].wire.function) {
            ARRAY_PUSH(&runs, (Run){.first = raw});
        }
        ARRAY_LAST(&runs)->end = raw + 1;
    }
    Interner lengths = INTERNER_OF(int64_t);
    ARRAY_EACH(run, &runs) {
        const WireId id = run->first->wire.function;
        const ScriptSite *site = interner_get(&naming->script_sites, &id, sizeof id);
        const int64_t length = *(int64_t *)ids_put(&lengths, id) += run->end - run->first;
        run->function = site ? site->function : 0;
        Listed *listed = &functions[run->function];
        if (run->function && length > listed->length) {
            *listed = (Listed){run->function, length, 0};
        }
    }
    interner_free(&lengths);
    return runs;
}

/* Each sample goes to the innermost frame that has a bytecode. */
static void weigh(const Profile *profile, Listed *functions) {
    const Dataset *cpu = profile_dataset(profile, "cpu");
    FunctionId *owners = memory_allocate(profile->stacks.count, sizeof *owners);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const Location *leaf = profile_leaf(profile, id);
        owners[id] = leaf->bytecode ? leaf->function : owners[profile->stacks.items[id].parent];
    }
    for (size_t i = 0; cpu && i < cpu->entries.count; i++) {
        functions[owners[cpu->entries.items[i].stack]].cost += cpu->entries.items[i].value;
    }
    free(owners);
}

static int compare_listed(const void *left, const void *right, void *context) {
    (void)context;
    const Listed *a = left;
    const Listed *b = right;
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->function, b->function);
}

/*
 * The keys are a function and a Location.bytecode, or zero for all of them. It sorts `functions`.
 */
static Interner choose(const Profile *profile, Listed *functions) {
    Interner kept = {0};
    int64_t budget = BUDGET;
    array_sort(functions, profile->functions.count, sizeof *functions, compare_listed, NULL);
    for (size_t i = 0; i < profile->functions.count && budget > 0; i++) {
        interner_add(&kept, (uint32_t[]){functions[i].function, 0}, 2 * sizeof(uint32_t));
        budget -= functions[i].length;
    }
    ARRAY_EACH(location, &profile->locations) {
        const uint32_t key[] = {location->function, location->bytecode};
        if (location->bytecode) {
            interner_add(&kept, key, sizeof key);
        }
    }
    return kept;
}

static void add_run(Naming *naming, const Run *run, const Interner *kept, Interner *added,
                    bool with_operands) {
    const bool is_whole = interner_find(kept, (uint32_t[]){run->function, 0}, 2 * sizeof(uint32_t));
    for (const RawInstruction *raw = run->first; raw < run->end; raw++) {
        const uint32_t key[] = {run->function, raw->wire.offset + 1};
        const uint32_t count = interner_count(added);
        if ((is_whole || interner_find(kept, key, sizeof key)) &&
            interner_add(added, key, sizeof key) > count) {
            Location place;
            naming_place(naming, naming_script(naming, raw->wire.function), raw->wire.line, &place);
            ARRAY_PUSH(&naming->builder->profile->instructions,
                       (Instruction){.function = run->function,
                                     .offset = raw->wire.offset,
                                     .line = place.line,
                                     .opcode = naming_string(naming, raw->opcode),
                                     .operands =
                                         with_operands ? naming_string(naming, raw->operands) : 0});
        }
    }
}

void bytecode_add(Naming *naming, bool with_operands) {
    Profile *profile = naming->builder->profile;
    Listed *functions = memory_allocate(profile->functions.count, sizeof *functions);
    Runs runs = gather(naming, functions);
    weigh(profile, functions);
    Interner kept = choose(profile, functions);
    Interner added = {0};
    ARRAY_EACH(run, &runs) {
        if (run->function) {
            add_run(naming, run, &kept, &added, with_operands);
        }
    }
    ARRAY_SORT(&profile->instructions, instruction_compare, NULL);
    interner_free(&added);
    interner_free(&kept);
    ARRAY_FREE(&runs);
    free(functions);
}
