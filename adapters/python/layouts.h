/* Where CPython keeps what Seam reads, on a 64-bit machine. cpython.offsets has its own names. */
#pragma once

#include <seam/runtime.h>

#define PYTHON_RELEASES "3.11 to 3.14"

/* The same in every version. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16, /* of a string, bytes, tuple or list; a code object's is in units */
    BYTES_DATA = 32,
    STRING_STATE = 32,
    TYPE_NAME = 24,
    TYPE_BASIC_SIZE = 32,
    TYPE_FLAGS = 168,
    TYPE_METHODS = 232,
    TYPE_BASE = 256,
    TYPE_DICT_OFFSET = 288,
    TYPE_NEW = 312,
    TYPE_VECTORCALL = 400,
    BUILTIN_METHOD = 16,
    BUILTIN_SELF = 24,
    BUILTIN_MODULE = 32,
    DESCRIPTOR_TYPE = 16,
    DESCRIPTOR_METHOD = 40,
    CODE_NAMES = 32,
    CODE_EXCEPTIONS = 40,
    CODE_VARIABLES = 96,
    CODE_TEXTS = 112, /* see CodeTexts */
    CODE_UNIT = 2,    /* an opcode and its argument, or a word of cache */
    FRAME_INSTRUCTION = 56,
    FRAME_STACK_TOP = 64, /* a number of slots up to 3.13, and then a pointer */
    THREAD_NEXT = 8,
    MODULE_DICT = 16,
    GENERATOR_LINK_TO_FRAME = 24, /* from gi_exc_state.previous_item to gi_iframe */
    OWNED_BY_GENERATOR = 1,
    /* Of an entry frame. From 3.12 on, the interpreter puts one on the C stack as C calls it. */
    OWNED_BY_C = 3,
    /* These are of 3.11 alone. */
    THREAD_PROFILE_FUNCTION = 64,
    FRAME_IS_CALLED_BY_C = 68,
    FRAME_OBJECT_FRAME = 24,
    CODE_FIRST_RESUME = 168,
};

/* A field is zero where a version has no such thing, unless it says otherwise. */
typedef struct Layout {
    uint32_t minor;
    uint32_t runtime_interpreters;
    uint32_t interpreter_next; /* may be zero */
    uint32_t interpreter_threads;
    uint32_t interpreter_modules;
    uint32_t published_modules; /* where _PyRuntime has that offset */
    uint32_t thread_id;         /* what pthread_self gives; the next word has what gettid does */
    uint32_t thread_frame;      /* points to a _PyCFrame if there are those */
    uint32_t thread_top;        /* where its next frame will be put */
    uint32_t c_frame_frame;     /* may be zero */
    uint32_t c_frame_outer;     /* _PyCFrame.previous */
    uint32_t frame_code;        /* may be zero */
    uint32_t frame_previous;    /* the caller */
    uint32_t frame_owner;
    uint32_t frame_slots; /* the variables, and then the stack of values */
    uint32_t code_sizes;  /* see CodeSizes */
    uint32_t code_version;
    uint32_t code_units;
    uint32_t ascii_data;
    uint32_t string_data;
    uint32_t tuple_items;
    uint32_t type_keys;    /* those that the instances of a class share */
    uint32_t values_items; /* in a PyDictValues; may be zero */
    uint32_t generator_frame;
    uint32_t generator_state;
    uint32_t thread_tasks; /* the head of its list of asyncio's tasks */
} Layout;

/* PY_VERSION_HEX, or zero before 3.11. */
uintptr_t python_layout_version(const SeamModule *module);

/* Fills in `layout` and returns NULL, or returns why this Python cannot be read. */
const char *python_layout_find(const SeamModule *module, Layout *layout);
