/* Names, from a Java class's constant pool. */
#pragma once

#include "kit/string_buffer.h"
#include "process.h"

/* HotSpot's Symbols are in the class file's form of UTF-8. This adds the standard form. */
void hotspot_add_symbol(StringBuffer *text, const Vm *vm, uintptr_t symbol);

/* `name` is short, and in ASCII. */
bool hotspot_symbol_is(const Vm *vm, uintptr_t symbol, const char *name);

/*
 * Adds "java.util.Map$Entry" for "java/util/Map$Entry". A class that the JDK has generated loses
 * the numbers that differ between runs. Returns whether it is such a class.
 */
bool hotspot_add_class(StringBuffer *text, const Vm *vm, uintptr_t symbol);

/* The word of a constant, which for a name is its Symbol. Zero if there is no such constant. */
uintptr_t hotspot_constant(const Vm *vm, uintptr_t pool, size_t index);

/* The index of the constant that an entry of the pool's cache stands for. */
size_t hotspot_cached_constant(const Vm *vm, uintptr_t pool, const JvmCacheTable *table,
                               size_t entry);
