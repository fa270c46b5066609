#include "model/merge_ids.h"

#include "base/memory.h"

static uint32_t *new_ids(size_t count) {
    return memory_allocate(count, sizeof(uint32_t));
}

static void add_functions(const Addition *addition) {
    const Profile *profile = addition->profile;
    const StringId *strings = addition->strings;
    ProfileBuilder *builder = &addition->merger->builder;
    for (ModuleId id = 1; id < profile->modules.count; id++) {
        const Module *module = &profile->modules.items[id];
        addition->modules[id] =
            builder_module(builder, &(Module){.path = strings[module->path],
                                              .build_id = strings[module->build_id]});
    }
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        Function function = profile->functions.items[id];
        function.name = strings[function.name];
        function.prefix = strings[function.prefix];
        function.separator = strings[function.separator];
        function.signature = strings[function.signature];
        function.file = strings[function.file];
        function.module = addition->modules[function.module];
        addition->functions[id] = builder_function(builder, &function);
    }
}

/* A module's code is the same in every run, but each run generates code of its own. */
static void add_codes(const Addition *addition) {
    Profile *sum = addition->sum;
    for (CodeId id = 1; id < addition->profile->codes.count; id++) {
        Code code = addition->profile->codes.items[id];
        code.function = addition->functions[code.function];
        code.module = addition->modules[code.module];
        code.tier = addition->strings[code.tier];
        CodeId *known =
            code.module ? interner_put(&addition->merger->codes, &code, sizeof code) : &(CodeId){0};
        if (!*known) {
            *known = sum->codes.count;
            ARRAY_PUSH(&sum->codes, code);
        }
        addition->codes[id] = *known;
    }
}

static void add_stacks(const Addition *addition) {
    const Profile *profile = addition->profile;
    ProfileBuilder *builder = &addition->merger->builder;
    for (LocationId id = 1; id < profile->locations.count; id++) {
        Location location = profile->locations.items[id];
        location.function = addition->functions[location.function];
        location.file = addition->strings[location.file];
        location.code = addition->codes[location.code];
        addition->locations[id] = builder_location(builder, &location);
    }
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const Stack *stack = &profile->stacks.items[id];
        addition->stacks[id] =
            builder_stack(builder, &(Stack){addition->stacks[stack->parent],
                                            addition->locations[stack->location]});
    }
}

/* So the periods of one process share their threads. */
static void add_threads(const Addition *addition) {
    for (ThreadId id = 1; id < addition->profile->threads.count; id++) {
        ProfileThread thread = addition->profile->threads.items[id];
        thread.name = addition->strings[thread.name];
        thread.kernel_name = addition->strings[thread.kernel_name];
        addition->threads[id] = interner_add(&addition->merger->threads, &thread, sizeof thread);
        if (addition->threads[id] == addition->sum->threads.count) {
            ARRAY_PUSH(&addition->sum->threads, thread);
        }
    }
}

Addition addition_begin(Merger *merger, const Profile *profile) {
    const Addition addition = {.merger = merger,
                               .sum = merger->builder.profile,
                               .profile = profile,
                               .strings = new_ids(interner_count(&profile->strings) + 1),
                               .modules = new_ids(profile->modules.count),
                               .functions = new_ids(profile->functions.count),
                               .codes = new_ids(profile->codes.count),
                               .locations = new_ids(profile->locations.count),
                               .stacks = new_ids(profile->stacks.count),
                               .threads = new_ids(profile->threads.count)};
    INTERNER_EACH(id, &profile->strings)
        addition.strings[id] = profile_add_string(addition.sum, profile_string(profile, id));
    add_functions(&addition);
    add_codes(&addition);
    add_stacks(&addition);
    add_threads(&addition);
    return addition;
}

void addition_free(Addition *addition) {
    free(addition->strings);
    free(addition->modules);
    free(addition->functions);
    free(addition->codes);
    free(addition->locations);
    free(addition->stacks);
    free(addition->threads);
}

bool merger_is_new(Merger *merger, const void *table, const void *row, size_t size) {
    Bytes key = {0};
    bytes_append(&key, &table, sizeof table);
    bytes_append(&key, row, size);
    const uint32_t known = interner_count(&merger->facts);
    const bool is_new = interner_add(&merger->facts, key.items, key.count) > known;
    ARRAY_FREE(&key);
    return is_new;
}
