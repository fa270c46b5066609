#include "excerpts/bytecode.h"

#include "base/memory.h"

enum { BUDGET = 16 << 10 }; /* in instructions, each of which takes about two bytes of the file */

typedef struct Listed {
    FunctionId function;
    int64_t length;
    int64_t cost;
} Listed;

typedef ARRAY(const RawInstruction *) RawInstructions;

static FunctionId function_of(const Naming *naming, const RawInstruction *raw) {
    const ScriptSite *site =
        interner_get(&naming->script_sites, &raw->wire.function, sizeof(WireId));
    return site ? site->function : 0;
}

/* Each process that runs a function lists it, so the same instruction can come many times. */
static RawInstructions gather(const Naming *naming, Listed *functions) {
    RawInstructions distinct = {0};
    Interner seen = {0};
    ARRAY_EACH(raw, &naming->capture->definitions.instructions) {
        const uint32_t key[] = {function_of(naming, raw), raw->wire.offset};
        if (key[0] && interner_add(&seen, key, sizeof key) > distinct.count) {
            ARRAY_PUSH(&distinct, raw);
            functions[key[0]].function = key[0];
            functions[key[0]].length++;
        }
    }
    interner_free(&seen);
    return distinct;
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

void bytecode_add(Naming *naming, bool with_operands) {
    Profile *profile = naming->builder->profile;
    Listed *functions = memory_allocate(profile->functions.count, sizeof *functions);
    RawInstructions distinct = gather(naming, functions);
    weigh(profile, functions);
    Interner kept = choose(profile, functions);
    ARRAY_EACH(each, &distinct) {
        const RawInstruction *raw = *each;
        const uint32_t whole[] = {function_of(naming, raw), 0};
        const uint32_t one[] = {whole[0], raw->wire.offset + 1};
        if (interner_find(&kept, whole, sizeof whole) || interner_find(&kept, one, sizeof one)) {
            ARRAY_PUSH(&profile->instructions,
                       (Instruction){.function = whole[0],
                                     .offset = raw->wire.offset,
                                     .line = raw->wire.line,
                                     .opcode = naming_string(naming, raw->opcode),
                                     .operands =
                                         with_operands ? naming_string(naming, raw->operands) : 0});
        }
    }
    ARRAY_SORT(&profile->instructions, instruction_compare, NULL);
    interner_free(&kept);
    ARRAY_FREE(&distinct);
    free(functions);
}
