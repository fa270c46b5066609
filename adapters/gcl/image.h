/*
 * Where GCL keeps things. An image is stripped, but to link the files that it loads it holds a
 * table of all its C functions and variables.
 */
#pragma once

#include "kit/memory.h"

typedef int GclHook(void);

/* Addresses of variables, but where it says otherwise. */
typedef struct GclImage {
    uintptr_t start; /* the bounds of the executable's own code; all else is in the heap */
    uintptr_t end;
    uintptr_t nil;        /* the object */
    uintptr_t funcall;    /* the function, which also runs interpreted ones */
    uintptr_t linkers[4]; /* the functions that bind a call in loaded code to its callee */
    uintptr_t heap_start;
    uintptr_t heap_end;
    uintptr_t relocatable_start; /* the bounds of the first of two equal halves */
    uintptr_t relocatable_end;
    uintptr_t relocatable_next;
    uintptr_t packages;
    uintptr_t system_package;
    uintptr_t frames_bottom; /* of the stack of blocks and catches */
    uintptr_t frames_top;
    uintptr_t before_collection; /* a GclHook */
    uintptr_t after_collection;
    uintptr_t collected_type;
    uintptr_t is_saving;
    uintptr_t stack_limit;   /* of Lisp's arguments and variables */
    uintptr_t profile_array; /* holds the symbol si::*profile-array* */
} GclImage;

/* Written once, before any sample can use it. */
extern GclImage gcl_image;

/* Looks for the table in [start, end). Returns false if this is no image of GCL's. */
bool gcl_image_find(const SeamMemory *memory, uintptr_t start, uintptr_t end);

/* Fills in gcl_image. Returns false if a symbol is missing. */
bool gcl_image_read(const SeamMemory *memory);

/* The C name of the function that starts at `address`. Leaves `name` empty if it has none. */
void gcl_image_name(const SeamMemory *memory, uintptr_t address, char *name, size_t capacity);
