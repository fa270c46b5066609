/*
 * LuaJIT 2.1's objects on x86-64 with 64-bit references, each as far as its last field that we
 * read. What moves between releases and forks is not here, but in build.h. luajit.offsets compares
 * the rest with LuaJIT's source.
 */
#pragma once

#include "kit/memory.h"

/* As an object's header has them. */
enum {
    TYPE_STRING = 4,
    TYPE_THREAD = 6,
    TYPE_PROTO = 7,
    TYPE_FUNCTION = 8,
    TYPE_TRACE = 9,
    TYPE_TABLE = 11
};

typedef struct __attribute__((packed)) Header {
    uintptr_t next;
    uint8_t marked;
    uint8_t type;
} Header;

/* A pointer in the low bits, and the complement of its type above them. */
typedef uint64_t Value;
enum { VALUE_POINTER_BITS = 47 };

static inline uintptr_t value_pointer(Value value) {
    return value & ((UINT64_C(1) << VALUE_POINTER_BITS) - 1);
}

static inline uintptr_t value_as(Value value, unsigned type) {
    return ~value >> VALUE_POINTER_BITS == type ? value_pointer(value) : 0;
}

typedef void *Allocator(void *context, void *block, size_t old_size, size_t size);

/* The start of global_State. */
typedef struct Heap {
    Allocator *allocate;
    void *context;
} Heap;

/* Offsets in global_State. The state is a trace's number while one runs. */
enum { GLOBAL_HEAP_SIZE = 16, GLOBAL_VM_STATE = 184, GLOBAL_MAIN_THREAD = 192 };
enum { VM_STATE_IN_C = ~1, VM_STATE_EXITING = ~3 };

typedef struct Thread {
    Header header;
    uintptr_t global;
    uintptr_t gray_list;
    uintptr_t base; /* stale while the interpreter or a trace runs */
    uintptr_t top;
    uintptr_t stack_end;
    uintptr_t stack;
    uintptr_t unread[2];
    uintptr_t entry; /* the innermost Entry, with flags in its low bits */
} Thread;

/* The native frame that each entry from C into the VM makes. Traces run in it too. */
typedef struct Entry {
    uintptr_t scratch;    /* r12 while a trace runs, which has r13 just below */
    int32_t result_count; /* negative if it only protects a C function, and runs no Lua */
    int32_t handler;
    uintptr_t thread;
    uintptr_t saved_pc;
    uintptr_t previous;
    uintptr_t saved[4]; /* r14, r15, rbx, rbp */
    uintptr_t return_address;
} Entry;
enum { ENTRY_FLAGS = 3 };

/* Below a frame's base. Only a metamethod's frame has the last two. */
enum { AT_LINK = 8, AT_FUNCTION = 16, AT_CONTINUED_PC = 24, AT_CONTINUATION = 32 };

/* A link is the pc of a Lua caller, or the distance to any other with its kind in the low bits. */
enum {
    LINK_KIND = 7,
    LINK_MAIN_KIND = 3,
    LINK_LUA = 0,
    LINK_C = 1,
    LINK_METAMETHOD = 2,
    LINK_VARARGS = 3,
    LINK_PROTECTED_C = 5
};

/* Any higher continuation is code of the interpreter. */
enum { CONTINUATION_OF_CALLBACK = 1 };

/* Indexes for seam_walk_register. */
enum { KEPT_RBX, KEPT_RBP, KEPT_R12, KEPT_R13, KEPT_R14, KEPT_R15 };

/* Its bytes follow. */
typedef struct String {
    Header header;
    uint32_t serial;
    uint32_t hash;
    uint32_t length;
} String;

typedef struct Table {
    Header header;
    uintptr_t unread[3];
    uintptr_t nodes;
    uint32_t array_size;
    uint32_t node_mask;
} Table;

typedef struct Node {
    Value value;
    Value key;
    uintptr_t next;
} Node;

/* Any higher kind is one standard function. */
enum { KIND_LUA = 0, KIND_C = 1 };

typedef struct Closure {
    Header header;
    uint8_t kind;
    uintptr_t unread[2];
    uintptr_t bytecode;
    uintptr_t native; /* unless it is of KIND_LUA */
} Closure;

/* Its bytecode follows. */
typedef struct Proto {
    Header header;
    uint8_t parameter_count;
    uint8_t frame_size;
    uint32_t code_size;
    uintptr_t unread[2];
    uintptr_t constants; /* numbers from here up, and objects from here down */
    uintptr_t upvalues;
    uint32_t object_count;
    uint32_t number_count;
    uint32_t size;
    uint8_t upvalue_count;
    uintptr_t chunk_name;
    uint32_t line;
    uint32_t line_count;
    uintptr_t lines; /* this and the next two are zero in a stripped chunk */
    uintptr_t upvalue_names;
    uintptr_t locals;
} Proto;

/* The line of a standard function that is written in Lua. Its chunk has the function's name. */
#define LINE_OF_BUILTIN UINT32_MAX

typedef struct Instruction {
    uint8_t op;
    uint8_t a;
    union {
        uint16_t d;
        struct {
            uint8_t c;
            uint8_t b;
        };
    };
} Instruction;

/* From lj_bc.h. Later releases add operators after JMP, and so move the function headers. */
enum {
    OP_ISNEP = 11, /* the last comparison */
    OP_MOV = 18,
    OP_UGET = 45,
    OP_USETV = 46,
    OP_UCLO = 50,
    OP_FNEW = 51,
    OP_GGET = 54,
    OP_GSET = 55,
    OP_TGETS = 57,
    OP_TSETS = 61,
    OP_ITERC = 69, /* from here on the JIT rewrites instructions */
    OP_FORI = 77,
    OP_JFORI = 78,
    OP_FORL = 79,
    OP_IFORL = 80,
    OP_JFORL = 81,
    OP_ITERL = 82,
    OP_IITERL = 83,
    OP_JITERL = 84,
    OP_LOOP = 85,
    OP_ILOOP = 86,
    OP_JLOOP = 87,
    OP_JMP = 88,
    BIT_OPERATOR_COUNT = 7,
    HEADER_COUNT = 6, /* FUNCF, IFUNCF, JFUNCF, and the same three for varargs */
    HEADER_OF_VARARGS = 3,
};

static inline uint32_t jump_target(Instruction jump, uint32_t offset) {
    enum { BIAS = 0x8000 };
    return offset + 1 + jump.d - BIAS;
}

typedef struct Trace {
    Header header;
    uint16_t snapshot_count;
    uintptr_t unread[2];
    uintptr_t ir; /* indexed by references */
    uintptr_t unread_sizes;
    uintptr_t snapshots;
    uintptr_t snapshot_map;
    uintptr_t start_proto;
    uintptr_t start_pc;
    Instruction replaced; /* what was at start_pc */
    uint32_t code_size;
    uintptr_t code;
    uint32_t unread_loop[2];
    uint16_t number;
} Trace;

/* The interpreter's state at one point of a trace. In the map, its slots are followed by its pc. */
typedef struct Snapshot {
    uint32_t map_index;
    uint16_t first_reference;
    uint16_t code_offset;
    uint8_t unread[2];
    uint8_t slot_count;
} Snapshot;

typedef struct SnapshotSlot {
    uint16_t reference;
    uint8_t flags;
    uint8_t slot;
} SnapshotSlot;

/* A constant of 64 bits has its value in the next one. */
typedef struct IrInstruction {
    uint16_t operands[2];
    uint8_t type;
    uint8_t op;
    uint16_t unread;
} IrInstruction;

/* Lower references than this are constants. The three just below it are nil, false and true. */
enum { REFERENCE_BIAS = 0x8000, REFERENCE_TRUE = REFERENCE_BIAS - 3, IR_LAST_COMPARISON = 9 };

typedef struct TraceTable {
    uintptr_t traces; /* pointers, by number */
    uint32_t first_free;
    uint32_t size;
} TraceTable;
