/* Where CPython keeps what Seam reads, on a 64-bit machine. cpython.offsets has its own names. */
#pragma once

#include <seam/runtime.h>

#define PYTHON_RELEASES "3.10 to 3.15"

/* The fields of objects, in every version. In a free-threaded build, add `header_growth`. */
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
    MODULE_DICT = 16,
    FRAME_OBJECT_FRAME = 24, /* from 3.11 on */
};

enum {
    CODE_UNIT = 2,      /* an opcode and its argument, or a word of cache */
    LARGEST_CODE = 512, /* bytes before the bytecode, with room to spare */
    THREAD_NEXT = 8,
    GENERATOR_LINK_TO_FRAME = 24, /* from gi_exc_state.previous_item to gi_iframe */
    OWNED_BY_GENERATOR = 1,
    /* Of an entry frame. From 3.12 on, the interpreter puts one on the C stack as C calls it. */
    OWNED_BY_C = 3,
    /* These are of 3.11 alone. */
    FRAME_IS_CALLED_BY_C = 68,
    CODE_FIRST_RESUME = 168,
    /* And these of 3.10. */
    CODE_FREE_VARIABLES = 80,
    CODE_CELLS = 88,
};

/* What CPython publishes from 3.13 on, so that a patch release may change it. */
#define PYTHON_PUBLISHED(X)                                                             \
    X(runtime_interpreters)                                                             \
    X(interpreter_next) /* may be zero */                                               \
    X(interpreter_threads)                                                              \
    X(interpreter_modules)                                                              \
    X(thread_id)        /* what pthread_self gives */                                   \
    X(thread_native_id) /* what gettid does */                                          \
    X(thread_frame)     /* points to a _PyCFrame in 3.11 and 3.12 */                    \
    X(thread_chunk)     /* the next word has where its next frame will be put */        \
    X(frame_code)       /* may be zero */                                               \
    X(frame_previous)   /* the caller */                                                \
    X(frame_instruction)                                                                \
    X(frame_owner)                                                                      \
    X(frame_slots)          /* the variables, and then the stack of values */           \
    X(frame_bytecode_index) /* each free thread runs a copy of the bytecode */          \
    X(code_bytecodes)       /* the array of those copies */                             \
    X(code_file)                                                                        \
    X(code_name) /* qualified, from 3.11 on */                                          \
    X(code_locations)                                                                   \
    X(code_first_line)                                                                  \
    X(code_variables) /* their names */                                                 \
    X(code_units)     /* where the object ends, and from 3.11 on its bytecode starts */ \
    X(ascii_data)                                                                       \
    X(tuple_items)

#define DECLARE(name) uint16_t name;
typedef struct Published {
    PYTHON_PUBLISHED(DECLARE)
} Published;

/* A field is zero where a version has no such thing, unless it says otherwise. */
typedef struct Layout {
    uint16_t minor;
    uint16_t header_growth; /* how much longer an object's header is in a free-threaded build */
    PYTHON_PUBLISHED(DECLARE)
    Published published;     /* where _PyRuntime has the values of those */
    uint16_t thread_c_frame; /* in 3.10, where each call of a function has one */
    uint16_t thread_profile_function;
    uint16_t thread_tasks;  /* the head of its list of asyncio's tasks */
    uint16_t c_frame_frame; /* may be zero */
    uint16_t c_frame_outer; /* _PyCFrame.previous */
    uint16_t
        frame_stack_top; /* in 3.10 a depth, up to 3.13 a number of slots, and then a pointer */
    uint16_t code_bytes; /* in 3.10 the bytecode is an object of its own */
    uint16_t code_names;
    uint16_t code_exceptions;
    uint16_t code_stack_size;
    uint16_t code_variable_count;
    uint16_t code_version;
    uint16_t string_data;
    uint16_t string_width_bit; /* where the width starts in a str's state */
    uint16_t type_keys;        /* those that the instances of a class share */
    uint16_t values_items;     /* in a PyDictValues; may be zero */
    uint16_t generator_frame;  /* in 3.10 a pointer, and the state is in that frame */
    uint16_t generator_state;
    uint16_t executing; /* that state. All lower ones are suspended, and higher ones have ended */
} Layout;
#undef DECLARE

/* PY_VERSION_HEX. Before 3.11 it is zero, or for 3.10 has no patch number. */
uintptr_t python_layout_version(const SeamModule *module);

/* Fills in `layout` and returns NULL, or returns why this Python cannot be read. */
const char *python_layout_find(const SeamModule *module, Layout *layout);
