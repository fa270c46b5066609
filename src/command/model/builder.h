/* Adds rows to a profile. Adding a row that equals an earlier one gives the earlier one's id. */
#pragma once

#include "model/profile.h"

typedef struct StackLinks {
    StackId first_child;
    StackId next_sibling;
} StackLinks;

/* Set `profile` to a new one and zero the rest. Freeing the builder leaves the profile whole. */
typedef struct ProfileBuilder {
    Profile *profile;
    Interner modules;
    Interner functions;
    Interner locations;
    /* Most stacks have few children, which are found without a search of a large table. */
    ARRAY(StackLinks) links; /* by StackId */
    Interner later_children; /* from a Stack to its StackId */
} ProfileBuilder;

ModuleId builder_module(ProfileBuilder *builder, const Module *module);
FunctionId builder_function(ProfileBuilder *builder, const Function *function);
LocationId builder_location(ProfileBuilder *builder, const Location *location);
StackId builder_stack(ProfileBuilder *builder, const Stack *stack);

/* The stack that has `location` called from `parent`, which is zero at the root. */
StackId builder_push(ProfileBuilder *builder, StackId parent, const Location *location);

void builder_free(ProfileBuilder *builder);
