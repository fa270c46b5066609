/* Perl's structs and constants. perl.offsets compares each of them with Perl's own headers. */
#pragma once

#include <stdint.h>

/* The interpreter's variables that Seam reads: X(our name, Perl's name without "PL_"). */
#define PERL_VARIABLES(X)       \
    X(op, op)                   \
    X(statement, curcop)        \
    X(stack_info, curstackinfo) \
    X(stack_top, stack_sp)      \
    X(stack_base, stack_base)   \
    X(save_stack, savestack)    \
    X(undefined, sv_undef)

/* With threads these are offsets in an interpreter. Without, they are addresses. */
typedef struct Variables {
#define DECLARE(name, symbol) uintptr_t name;
    PERL_VARIABLES(DECLARE)
#undef DECLARE
} Variables;

/* What differs between releases. */
typedef struct Layout {
    Variables variables;
    uint16_t minor;
    uint16_t context_size;
    uint16_t context_pad; /* the caller's */
    uint16_t context_code;
    uint16_t context_module; /* what `require` was given */
    uint16_t context_text;   /* what `eval` was given */
    uint16_t stash_names;    /* in a hash's body; zero if they follow its buckets */
    uint16_t saved_op;       /* the tag of an op on the save stack */
    uint16_t op_count;
    uint16_t op_nextstate, op_dbstate, op_entersub, op_enterwrite, op_gv, op_method_named;
    uint16_t op_require, op_entereval, op_entertry;
    uint16_t op_open, op_semctl; /* the first and last of a run of ops that call the system */
} Layout;

/* Every value starts with this, and has the rest in its body. */
typedef struct Value {
    uintptr_t body;
    uint32_t references;
    uint32_t flags;
    uintptr_t data; /* a string's bytes, an array's items, a hash's buckets or a referent */
} Value;

enum {
    VALUE_TYPE = 0xff,
    TYPE_GLOB = 9,
    TYPE_HASH = 12,
    TYPE_CODE = 13,
    TYPE_FORMAT = 14,
    VALUE_IS_REFERENCE = 0x800,
    HASH_HAS_NAMES = 0x2000000,
    STRING_LENGTH = 16, /* these four are offsets in a body */
    HASH_LAST_BUCKET = 24,
    GLOB_NAME = 32,
    GLOB_STASH = 40,
    GLOB_CODE = 16,        /* from its data */
    STASH_NAME_COUNT = 28, /* from its names */
    KEY_LENGTH = 4,        /* a name is a hash key, which has a hash, a length, bytes and flags */
    KEY_BYTES = 8,
    KEY_IS_UTF8 = 1,
};

/* The body of a sub or a format. */
typedef struct Code {
    uintptr_t unused_head[4];
    uintptr_t stash;
    uintptr_t start;
    uintptr_t root; /* or the C function of an XS sub */
    uintptr_t name; /* a glob, or a key with CODE_HAS_KEY */
    uintptr_t file;
    uintptr_t unused_scopes[2];
    uint32_t sequence; /* how far the compiler had counted when it came to the sub */
    uint32_t flags;
} Code;

enum { CODE_IS_XS = 0x8, CODE_IS_CLOSURE = 0x40, CODE_HAS_KEY = 0x8000, CODE_IS_LEXICAL = 0x10000 };

typedef struct Op {
    uintptr_t next;
    uintptr_t sibling; /* or its parent, if it is the last child */
    uintptr_t function;
    uintptr_t target; /* a slot in the pad; in a null op, the type that it had */
    uint16_t bits;
    uint8_t flags;
    uint8_t private_flags;
    uint32_t line; /* of a statement alone */
} Op;

enum {
    OP_TYPE = 0x1ff, /* these two are in `bits` */
    OP_HAS_SIBLING = 0x4000,
    OP_HAS_CHILDREN = 4,
    OP_IS_ROOT = 0x40, /* in `private_flags`, of an op that has no parent */
    OP_OPERAND = 40,   /* the offset of its first child, glob or method name */
    STATEMENT_FILE = 48,
};

/* Each sort, tie, handler or destructor that is running has contexts of its own. */
typedef struct StackInfo {
    uintptr_t values;
    uintptr_t contexts;
    uintptr_t previous;
    uintptr_t next;
    int32_t top;
} StackInfo;

/* A call, an eval, a loop or another block. */
typedef union Context {
    struct {
        uint8_t type;
        uint8_t wanted;
        uint16_t details;
        int32_t save_index;
        uintptr_t unused_heights;
        uintptr_t statement; /* the one that it was entered from */
        uintptr_t unused_state[3];
        uintptr_t return_op;
    };
    uintptr_t words[13];
} Context;

enum {
    CONTEXT_TYPE = 0xf,
    CONTEXT_SORT = 0,
    CONTEXT_SUB = 9,
    CONTEXT_FORMAT = 10,
    CONTEXT_EVAL = 11,
    CONTEXT_SUBSTITUTION = 12,
    CONTEXT_DEFER = 13,
    SUB_IS_MULTICALL = 0x10,     /* C keeps the context, and runs the sub again and again */
    SUB_IS_PATTERN_BLOCK = 0x80, /* the context names the sub that has the pattern */
    EVAL_IS_STRING = 0x20,
    EVAL_IS_BLOCK = 0x40,
    EVAL_OP_SHIFT = 7, /* in `details` */
};
