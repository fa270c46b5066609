/* Names, from a class's constant pool. */
#pragma once

#include "kit/string_buffer.h"
#include "layout.h"

/* HotSpot's Symbols are in the class file's form of UTF-8. This adds the standard form. */
void jvm_add_symbol(Phrase *text, const SeamMemory *memory, uintptr_t symbol);

/*
 * Adds "java.util.Map$Entry" for "java/util/Map$Entry". A class that the JDK has generated loses
 * the numbers that differ between runs. Returns whether it is such a class.
 */
bool jvm_add_class(Phrase *text, const SeamMemory *memory, uintptr_t symbol);

/* The word of a constant, which for a name is its Symbol. Zero if there is no such constant. */
uintptr_t jvm_constant(const SeamMemory *memory, uintptr_t pool, size_t index);

/* The index of the constant that an entry of the pool's cache stands for. */
size_t jvm_cached_constant(const SeamMemory *memory, uintptr_t pool, const JvmCacheTable *table,
                           size_t entry);
