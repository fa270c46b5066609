/*
 * Lua's objects on a 64-bit machine, each as far as its last field that we read. Distributions
 * ship no headers for them, so lua.offsets compares them with Lua's source. The VM may be halfway
 * through changing any, so every reader checks.
 */
#pragma once

#include "kit/memory.h"

/* Types, as an object's header has them. A value's tag adds TAG_COLLECTABLE to most. */
enum {
    TYPE_NIL = 0,
    TYPE_FALSE = 1,
    TYPE_INTEGER = 3,
    TYPE_SHORT_STRING = 4,
    TYPE_TABLE = 5,
    TYPE_LUA_CLOSURE = 6,
    TYPE_THREAD = 8,
    TYPE_PROTO = 10,
    TYPE_TRUE = 17,
    TYPE_FLOAT = 19,
    TYPE_LONG_STRING = 20,
    TYPE_LIGHT_C_FUNCTION = 22,
    TYPE_C_CLOSURE = 38,
    TAG_BASIC_TYPE = 15, /* every function has TYPE_LUA_CLOSURE in these bits */
    TAG_COLLECTABLE = 1 << 6,
};

/* Bits of CallInfo.callstatus. A fresh call has its own native frame of the interpreter. */
enum { CALL_IS_C = 1 << 1, CALL_IS_FRESH = 1 << 2, CALL_IS_TAIL = 1 << 5 };

/* Offsets in global_State. */
enum { GLOBAL_ALLOCATOR = 0, GLOBAL_HEAP = 16, GLOBAL_REGISTRY = 64, GLOBAL_MAIN_THREAD = 264 };

/* The bytes in use are the sum of these. */
typedef struct LuaHeap {
    uint64_t paid;
    uint64_t debt; /* it may be negative */
} LuaHeap;

typedef struct LuaValue {
    uintptr_t value;
    uint8_t tag;
} LuaValue;

/* The last four bytes of a stack slot. They move with the stack, and Lua never reads them. */
enum { SLOT_PADDING = 12, SLOT_SIZE = 16 };

/* A thread that has yielded or failed has another status. */
enum { THREAD_RUNNABLE = 0 };

/* LUA_EXTRASPACE comes before a state, and a link before the jmp_buf of a recovery point. */
enum { STATE_IN_BLOCK = 8, BUFFER_IN_RECOVERY = 8 };

typedef struct LuaThread {
    uintptr_t next;
    uint8_t type;
    uint8_t marked;
    uint8_t status;
    uint8_t allows_hook;
    uintptr_t top;
    uintptr_t global;
    uintptr_t call; /* the innermost */
    uintptr_t stack_end;
    uintptr_t stack;
} LuaThread;

typedef struct LuaCall {
    uintptr_t function; /* a slot of the thread's stack */
    uintptr_t top;
    uintptr_t previous; /* zero in the thread's base record, which is no call */
    uintptr_t next;
    uintptr_t saved_pc;
    uintptr_t unread[2];
    uint32_t transfer;
    int16_t result_count;
    uint16_t status;
} LuaCall;

/* More of a thread. 5.4.3 added a field before it. */
typedef struct LuaThreadControl {
    uintptr_t recovery; /* where an error goes */
    LuaCall base;
    uintptr_t hook;
} LuaThreadControl;

static inline size_t thread_control_offset(int release) {
    return release < 3 ? 80 : 88;
}

enum { EVENT_CALL = 0, EVENT_RETURN = 1, EVENT_TAIL_CALL = 4, MASK_CALL = 1, MASK_RETURN = 2 };

/* lua_Debug, as a hook gets it. */
typedef struct LuaEvent {
    int32_t kind;
    uintptr_t unread[15];
    const LuaCall *call;
} LuaEvent;

typedef struct LuaClosure {
    uintptr_t next;
    uint8_t type;
    uintptr_t gray_list;
    uintptr_t code; /* a LuaProto, or a C function */
} LuaClosure;

/* Of a C closure. In a function from coroutine.wrap, it holds the coroutine. */
enum { FIRST_UPVALUE = 32 };

typedef struct LuaProto {
    uintptr_t next;
    uint8_t type;
    uint8_t marked;
    uint8_t parameter_count;
    uint8_t is_vararg;
    uint8_t register_count;
    uint32_t upvalue_count;
    uint32_t constant_count;
    uint32_t code_size;
    uint32_t line_delta_count;
    uint32_t child_count;
    uint32_t local_count;
    uint32_t line_mark_count;
    uint32_t line; /* zero for a main chunk */
    uint32_t last_line;
    uintptr_t constants;
    uintptr_t code;
    uintptr_t children;
    uintptr_t upvalues;
    uintptr_t line_deltas; /* a signed byte an instruction */
    uintptr_t line_marks;  /* true lines, at most LINE_MARK_SPACING instructions apart */
    uintptr_t locals;
    uintptr_t source; /* the chunk's name */
} LuaProto;

enum { LINE_MARK_SPACING = 128 };

typedef struct LuaLineMark {
    uint32_t offset;
    uint32_t line;
} LuaLineMark;

typedef struct LuaLocal {
    uintptr_t name;
    uint32_t start; /* the offsets at which it lives */
    uint32_t end;
} LuaLocal;

typedef struct LuaUpvalue {
    uintptr_t name;
    uint8_t place[3];
} LuaUpvalue;

/* Its bytes follow. */
typedef struct LuaString {
    uintptr_t next;
    uint8_t type;
    uint8_t marked;
    uint8_t extra;
    uint8_t short_length;
    uint32_t hash; /* of the text, in a short string */
    uint64_t long_length;
} LuaString;

typedef struct LuaTable {
    uintptr_t next;
    uint8_t type;
    uint8_t marked;
    uint8_t flags;
    uint8_t node_count_log2;
    uintptr_t array;
    uintptr_t nodes;
} LuaTable;

typedef struct LuaNode {
    uintptr_t value;
    uint8_t tag;
    uint8_t key_tag;
    int32_t next;
    uintptr_t key;
} LuaNode;

typedef uint32_t LuaInstruction;
