/* A stack machine for a tiny Lisp, whose values are integers and pairs. */
#pragma once

#include <seam/runtime.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_NAME = 32, MAX_LOCALS = 16, MAX_CODE = 512, MAX_FUNCTIONS = 64, MAX_DEPTH = 1000 };

/* An instruction pushes at most one value, and a loop leaves none, so this is room enough. */
enum { STACK_SIZE = MAX_DEPTH * (MAX_LOCALS + MAX_CODE) };

/* An integer, doubled; or a pair's index in the heap, doubled, plus one. Zero ends a list. */
typedef uint64_t Value;

typedef enum Opcode {
    OP_INTEGER,      /* pushes the operand */
    OP_LOAD,         /* pushes that local */
    OP_STORE,        /* copies the top to that local */
    OP_DROP,         /* pops */
    OP_JUMP,         /* goes to that instruction */
    OP_JUMP_IF_ZERO, /* pops, and may do the same */
    OP_CALL,         /* calls that function, whose arguments become its first locals */
    OP_RETURN,
    /* The rest replace their arguments with a result. */
    OP_ADD,
    OP_SUBTRACT,
    OP_LESS,
    OP_PAIR,
    OP_HEAD,
    OP_TAIL,
    OP_LENGTH,
    OP_PRINT
} Opcode;

typedef struct Instruction {
    Opcode opcode;
    int32_t operand;
    uint32_t line;
} Instruction;

typedef struct Function {
    char name[MAX_NAME];
    uint32_t line;
    int parameter_count;
    int local_count; /* parameters included */
    int length;
    Instruction code[MAX_CODE];
    SeamFunction handle;
    /* For the JIT. */
    uint8_t *machine_code; /* in the code cache, or NULL */
    size_t machine_code_size;
    unsigned recent_calls;
    unsigned activations; /* of its machine code, which cannot move while there are any */
} Function;

typedef struct Frame {
    const Function *function;
    const Instruction *volatile running; /* volatile because a signal handler reads it */
    const Instruction *next;
    Value *locals;
    SeamToken token;
} Frame;

typedef struct Pair {
    Value head;
    Value tail;
} Pair;

typedef struct Heap {
    Pair *pairs;
    size_t count;
    size_t capacity;
} Heap;

typedef struct CodeCache {
    uint8_t *bytes;
    size_t capacity; /* zero without the JIT */
    size_t used;
} CodeCache;

typedef struct Machine {
    const char *path;
    Function functions[MAX_FUNCTIONS];
    int function_count;
    Frame frames[MAX_DEPTH];
    int depth;
    Value stack[STACK_SIZE]; /* the collector's only roots */
    Value *top;              /* the first free slot */
    Heap heap;
    CodeCache cache;
} Machine;

static inline Value value_of_integer(int64_t integer) {
    return (Value)integer << 1;
}

static inline int64_t value_integer(Value value) {
    return (int64_t)value >> 1;
}

static inline Value value_of_pair(size_t index) {
    return index << 1 | 1;
}

static inline bool value_is_pair(Value value) {
    return value & 1;
}

static inline Pair *value_pair(const Heap *heap, Value value) {
    return &heap->pairs[value >> 1];
}

/* Adds the functions in the file at `machine->path`. */
void compile_file(Machine *machine);

/* Returns NULL if there is none. */
Function *compile_find(Machine *machine, const char *name);

/* Calls a function on the values at the top of the stack, and leaves its result in their place. */
void interpret(Machine *machine, Function *function);

/* For machine code: does a call or a primitive. */
void interpret_one(Machine *machine, const Instruction *instruction);

/*
 * Counts a call, and returns whether the function has machine code, which it makes once it is hot.
 */
bool jit_prepare(Machine *machine, Function *function);
void jit_run(Machine *machine, Function *function, Value *locals);

void cache_create(Machine *machine, size_t capacity);

/* Gives the function room for its machine code, unless there is none. Other code may move or go. */
bool cache_allocate(Machine *machine, Function *function, size_t size);

/* Replaces the top two values with a pair of them. Every other pair may move. */
void heap_make_pair(Machine *machine);

/* Prints an error in the script, and exits. `line` may be zero. */
_Noreturn void fail(const Machine *machine, uint32_t line, const char *message);
