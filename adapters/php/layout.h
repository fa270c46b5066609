/* The Zend Engine's structs and constants. php.offsets compares each with PHP's own headers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PHP_RELEASES "8.1, 8.2, 8.4 and 8.5"

/* The offsets that differ between releases. */
typedef struct Layout {
    uint32_t api; /* ZEND_MODULE_API_NO, which changes whenever a struct does */
    uint16_t globals_frame;
    uint16_t globals_bailout;
    uint16_t globals_throwing_op;
    uint16_t function_op_count;
    uint16_t function_ops;
    uint16_t function_variables;
    uint16_t function_file; /* the first and the last line come after it */
    uint16_t builtin_handler;
    uint16_t generator_frame;
    uint16_t generator_delegate;
    uint16_t generator_placeholder;
    uint16_t status_runs;
} Layout;

/* NULL for a release that has no row. */
const Layout *php_layout_find(uint32_t api);

/* zend_execute_data: one call, of a script's function or of a builtin. */
typedef struct Frame {
    uintptr_t op; /* while the frame runs, only as recent as the last op that could call or throw */
    uintptr_t unused[2];
    uintptr_t function;
    uintptr_t object;
    uint32_t flags;
    uint32_t argument_count;
    uintptr_t caller;
} Frame;

enum { FRAME_IS_CALLED_BY_C = 1 << 17, FRAME_HEADER_SLOTS = 5 };

/* How every zend_function starts. */
typedef struct FunctionHead {
    uint8_t type;
    uint32_t flags;
    uintptr_t name;
    uintptr_t class;
} FunctionHead;

enum { TYPE_BUILTIN = 1, TYPE_SCRIPT = 2, TYPE_EVAL = 4 };
enum { FUNCTION_IS_TRAMPOLINE = 1 << 18, FUNCTION_IS_GENERATOR = 1 << 24 };
enum { CLASS_NAME = 8 };

/* zend_op: one instruction. */
typedef struct Op {
    uintptr_t handler;
    int32_t operands[3]; /* two inputs, and the result */
    uint32_t extension;
    uint32_t line;
    uint8_t code;
    uint8_t kinds[3];
} Op;

enum { KIND_CONSTANT = 1, KIND_TEMPORARY = 2, KIND_REFERENCE = 4, KIND_VARIABLE = 8 };
enum {
    OP_JUMP = 42,
    OP_LAST_BRANCH = 47, /* those after OP_JUMP have their target as the second operand */
    OP_GENERATOR_CREATE = 139,
    OP_YIELD_FROM = 166,
    OP_FIRST_FRAMELESS_CALL = 204,
    OP_LAST_FRAMELESS_CALL = 207,
};

/* zval. */
typedef struct Value {
    union {
        int64_t integer;
        double real;
        uintptr_t address;
    };
    uint8_t type;
} Value;

enum { VALUE_NULL = 1, VALUE_FALSE, VALUE_TRUE, VALUE_INTEGER, VALUE_REAL, VALUE_STRING };

/* zend_string, whose letters come after this. */
typedef struct String {
    uint32_t references;
    uint32_t flags;
    uint64_t hash; /* zero until something has needed it */
    uint64_t length;
} String;

enum { STRING_TYPE_MASK = 15 };

/* zend_module_entry and HashTable. These fields have not moved since PHP 7.0. */
typedef struct Extension {
    uint16_t size;
    uint32_t api;
    uint8_t is_debug;
    uint8_t is_thread_safe;
    uintptr_t unused[2];
    uintptr_t name;
    uintptr_t functions[6];
    uintptr_t version;
} Extension;

enum { TABLE_BUCKETS = 16, TABLE_USED = 24, BUCKET_SIZE = 32 };

/* The indexes, for seam_walk_register, of the registers that GCC reserves for the interpreter. */
#if defined(__x86_64__)
enum { REGISTER_FRAME = 4, REGISTER_OP = 5 }; /* r14 and r15 */
#else
enum { REGISTER_FRAME = 8, REGISTER_OP = 9 }; /* x27 and x28 */
#endif
