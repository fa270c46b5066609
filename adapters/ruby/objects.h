/* Reads Ruby's strings, arrays, symbols and classes. Any word will do as an object. */
#pragma once

#include "kit/string_buffer.h"
#include "process.h"

static inline uintptr_t type_of(const Vm *vm, uintptr_t object) {
    return field_of(vm, object, 0) & TYPE_MASK;
}

/* These give zero, or an empty text, if there is no such thing. */
Text ruby_string_text(const Vm *vm, uintptr_t string);
uintptr_t ruby_array_item(const Vm *vm, uintptr_t array, size_t index);
Text ruby_id_text(const Vm *vm, uintptr_t id);

/* `wanted` has at most 15 bytes. */
bool ruby_text_is(const Vm *vm, Text text, const char *wanted);

/*
 * Copies the name of the class or module that owns a method, and returns what joins it to the
 * method's: "#", or "." for a singleton method. The name is empty if the owner has none.
 */
const char *ruby_owner_name(const Vm *vm, uintptr_t owner, char *name, size_t capacity);
