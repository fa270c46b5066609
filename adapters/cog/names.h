/* Names methods and blocks as Smalltalk's debuggers do: "Cart>>total" and "[] in Cart>>total". */
#pragma once

#include "objects.h"

/* `block` is the position of a block that lies inside the method, or zero. */
SeamFunction cog_function(const CogVm *vm, const CogBytecodes *method, uint32_t block);

/* For the cache. Objects move, and others then take their addresses. */
uint64_t cog_method_key(const CogVm *vm, const CogBytecodes *method);
