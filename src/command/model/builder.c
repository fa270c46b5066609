#include "model/builder.h"

/* The interner numbers its keys as the table numbers its rows. */
#define INTERN_ROW(builder, table, row, id)                         \
    do {                                                            \
        (id) = interner_add(&(builder)->table, row, sizeof *(row)); \
        if ((id) == (builder)->profile->table.count)                \
            ARRAY_PUSH(&(builder)->profile->table, *(row));         \
    } while (0)

ModuleId builder_module(ProfileBuilder *builder, const Module *module) {
    ModuleId id = 0;
    INTERN_ROW(builder, modules, module, id);
    return id;
}

FunctionId builder_function(ProfileBuilder *builder, const Function *function) {
    FunctionId id = 0;
    INTERN_ROW(builder, functions, function, id);
    return id;
}

LocationId builder_location(ProfileBuilder *builder, const Location *location) {
    LocationId id = 0;
    INTERN_ROW(builder, locations, location, id);
    return id;
}

/* Where the stack's id is, or belongs. */
static StackId *find_stack(ProfileBuilder *builder, const Stack *stack) {
    enum { LINKED_CHILDREN = 4 }; /* more would take longer than a search */
    const Profile *profile = builder->profile;
    (void)ARRAY_AT(&builder->links, profile->stacks.count - 1);
    StackId *id = &builder->links.items[stack->parent].first_child;
    for (int i = 0; i < LINKED_CHILDREN; i++) {
        if (!*id || profile->stacks.items[*id].location == stack->location) {
            return id;
        }
        id = &builder->links.items[*id].next_sibling;
    }
    builder->later_children.value_size = sizeof(StackId);
    return interner_put(&builder->later_children, stack, sizeof *stack);
}

StackId builder_stack(ProfileBuilder *builder, const Stack *stack) {
    Profile *profile = builder->profile;
    StackId *id = find_stack(builder, stack);
    if (!*id) {
        *id = profile->stacks.count;
        ARRAY_PUSH(&profile->stacks, *stack);
    }
    return *id;
}

StackId builder_push(ProfileBuilder *builder, StackId parent, const Location *location) {
    return builder_stack(builder, &(Stack){parent, builder_location(builder, location)});
}

void builder_free(ProfileBuilder *builder) {
    interner_free(&builder->modules);
    interner_free(&builder->functions);
    interner_free(&builder->locations);
    ARRAY_FREE(&builder->links);
    interner_free(&builder->later_children);
}
