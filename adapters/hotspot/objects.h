/* Reads Java's objects. The collector may move one meanwhile, so any value may be garbage. */
#pragma once

#include "kit/string_buffer.h"
#include "process.h"

/* A well-known class that the VM lists soon after Thread, such as "jdk/internal/vm/StackChunk". */
uintptr_t hotspot_class_find(const Vm *vm, const char *name);

/* Where a class's instances have a field that it declares itself. Zero if there is none. */
size_t hotspot_field_offset(const Vm *vm, uintptr_t class, const char *name);

/* These give zero for a missing object or field. */
uintptr_t hotspot_field_object(const Vm *vm, uintptr_t object, uintptr_t class, const char *name);
int32_t hotspot_field_int(const Vm *vm, uintptr_t object, uintptr_t class, const char *name);

/* The object that one of the VM's own fields refers to. */
uintptr_t hotspot_handle_object(const Vm *vm, uintptr_t owner, JvmField field);

/* Adds a java.lang.String, as UTF-8. */
void hotspot_add_string(StringBuffer *text, const Vm *vm, uintptr_t string);
