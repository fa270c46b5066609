/*
 * Where Lua keeps what we read, on a 64-bit machine. Distributions ship no headers for it, so
 * lua.offsets makes a row from each release's source, and checks the constants.
 */
#pragma once

#include "kit/memory.h"

/* Types, as an object's header has them. From 5.2 on, a value's tag may add TAG_COLLECTABLE. */
enum {
    TYPE_NIL = 0,
    TYPE_BOOLEAN = 1,
    TYPE_NUMBER = 3,
    TYPE_STRING = 4,
    TYPE_TABLE = 5,
    TYPE_FUNCTION = 6,
    TYPE_THREAD = 8,
    TAG_BASIC_TYPE = 15, /* the bits that have one of those */
    TAG_VARIANT = 1 << 4,
    TAG_COLLECTABLE = 1 << 6,
    TYPE_LIGHT_C_FUNCTION = TYPE_FUNCTION | TAG_VARIANT,
    TYPE_C_CLOSURE = TYPE_FUNCTION | 2 * TAG_VARIANT,
    TYPE_LONG_STRING = TYPE_STRING | TAG_VARIANT,
};

/* What is the same in every release. */
enum {
    OBJECT_TYPE = 8,
    STRING_HASH = 12,
    STRING_LENGTH = 16,
    STRING_TEXT = 24,
    SLOT_SIZE = 16,
    SLOT_PADDING = 12,      /* four bytes that move with the stack, and that Lua never reads */
    THREAD_RUNNABLE = 0,    /* a thread that has yielded or failed has another status */
    BUFFER_IN_RECOVERY = 8, /* a link comes before the jmp_buf of a recovery point */
};

/* Enough of each struct to hold the fields that a walk reads. No struct is smaller, but a call. */
enum { THREAD_HEAD = 88, LARGEST_CALL = 80, PROTO_HEAD = 120 };

/* An event 4 is a tail call's; in 5.1 it is the return from one. */
enum { EVENT_CALL = 0, EVENT_RETURN = 1, EVENT_TAIL = 4, MASK_CALL = 1, MASK_RETURN = 2 };

enum { LINE_MARK_SPACING = 128 };

typedef struct LuaValue {
    uintptr_t value;
    uint8_t tag;
} LuaValue;

typedef struct LuaLineMark {
    uint32_t offset;
    uint32_t line;
} LuaLineMark;

typedef struct LuaLocal {
    uintptr_t name;
    uint32_t start; /* the offsets at which it lives */
    uint32_t end;
} LuaLocal;

typedef uint32_t LuaInstruction;

/* The offsets in a Proto of a pointer to an array, and of its length. */
typedef struct LuaArrayField {
    uint8_t items;
    uint8_t count;
} LuaArrayField;

/* Each field is an offset, unless it says otherwise. Zero means that the release has none. */
typedef struct LuaLayout {
    uint16_t series; /* 504 for 5.4 */
    uint8_t first_release;
    uint8_t last_release;

    uint8_t thread_status;
    uint8_t thread_top;
    uint8_t thread_global;
    uint8_t thread_call; /* the innermost */
    uint8_t thread_stack;
    uint8_t thread_stack_end;
    uint8_t thread_calls;    /* where calls are an array, and no list */
    uint8_t thread_saved_pc; /* the innermost call's, where that call does not have it */
    uint8_t thread_recovery; /* where an error goes */
    uint8_t thread_hook;
    uint8_t thread_hook_mask;
    uint8_t thread_allows_hook;
    uint8_t state_in_block; /* of a main thread, in the block that is allocated for it */

    uint8_t call_size;
    uint8_t call_function;
    uint8_t call_previous; /* the link to the next follows it */
    uint8_t call_saved_pc;
    uint8_t call_status; /* of the four bytes that have it. In 5.1, the number of tail calls */
    /* Masks for the status, once the bits of the last are inverted. */
    uint32_t call_is_c;
    uint32_t call_is_fresh;
    uint32_t call_is_tail;
    uint32_t call_inverted;
    bool saves_every_pc;       /* or else the interpreter keeps it in a register between calls */
    bool moves_tail_calls;     /* it makes a new record, and after the hook copies that down */
    bool has_main_thread_here; /* the global state holds it, and does not point to it */

    uint16_t global_main_thread;
    uint8_t global_allocator;
    uint8_t global_registry;
    uint8_t global_heap; /* the bytes in use are these, plus the debt times its sign */
    uint8_t global_debt;
    int8_t debt_sign;

    uint8_t closure_is_c;
    uint8_t closure_upvalue_count;
    uint8_t closure_code; /* a Proto, or a C function. A C closure's upvalues follow it */

    uint8_t proto_type; /* a type */
    uint8_t proto_parameter_count;
    uint8_t proto_line; /* the last line follows it */
    uint8_t proto_source;
    LuaArrayField code;
    LuaArrayField constants;
    LuaArrayField children;
    LuaArrayField locals;
    LuaArrayField upvalues; /* each starts with its name */
    LuaArrayField lines;    /* with line marks, a signed byte's difference for each instruction */
    LuaArrayField line_marks;
    uint8_t upvalue_size;

    uint8_t string_short_length;
    bool has_indirect_strings; /* a long string points to its text */
    uint8_t float_type;        /* a type */
    uint8_t table_node_count_log2;
    uint8_t table_nodes;
    uint8_t node_size; /* a node starts with its value */
    uint8_t node_key;
    uint8_t node_key_tag;

    uint8_t gc_incremental; /* options of lua_gc */
    uint8_t gc_generational;
} LuaLayout;

/* NULL for a release that has no row. */
const LuaLayout *lua_layout_find(unsigned series, unsigned release);

/* Redis and Valkey add an int to each table, before the fields that we read. */
void lua_layout_add_read_only_flag(LuaLayout *layout);
