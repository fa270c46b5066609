/*
 * The words of an adapter's NAME.offsets file, which offsets.py compiles against a runtime's own
 * headers. Nothing here is part of Seam's build. docs/internals/offsets.md has an example.
 *
 * A fact has two expressions. `theirs` is evaluated here. `ours` is only printed, and offsets.py
 * evaluates it later in the adapter's source. So the two sides may use the same names.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Starts the block that has the facts. */
#define FACTS int main(void)

/* Names the file of the adapter in which to evaluate the facts that follow. */
#define IN(file) printf("in\t%s\n", file)

/* A fact whose `ours` is made by printf, as in a loop. */
#define FACT(theirs, format, ...) \
    printf("fact\t" format "\t%lld\n", __VA_ARGS__, (long long)(theirs))

#define SAME(ours, theirs) FACT(theirs, "%s", #ours)

/* Each FIELD of a STRUCT has the same offset and the same size on both sides. */
#define STRUCT(ours, theirs, ...)       \
    do {                                \
        typedef theirs TheirStruct;     \
        const char *our_struct = #ours; \
        __VA_ARGS__;                    \
    } while (0)
#define FIELD(ours, theirs)                                                     \
    FACT(offsetof(TheirStruct, theirs), "offsetof(%s, %s)", our_struct, #ours), \
        FACT(sizeof(((TheirStruct *)0)->theirs), "sizeof(((%s *)0)->%s)", our_struct, #ours)

/* ROW is an expression, made by printf, for the address of this release's row in a table. */
#define ROW(format, ...) printf("row\t" format "\n", __VA_ARGS__)
#define COLUMN(name, theirs) printf("column\t%s\t%lld\n", #name, (long long)(theirs))

/* The bits that a bit-field has in the word at `offset` of its struct. */
#define BIT_MASK(Type, field, offset)                           \
    ({                                                          \
        Type object;                                            \
        uint64_t word;                                          \
        memset(&object, 0, sizeof object);                      \
        object.field--;                                         \
        memcpy(&word, (char *)&object + (offset), sizeof word); \
        word;                                                   \
    })
