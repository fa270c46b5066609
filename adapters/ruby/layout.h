/* Ruby's private structs, as far as the adapter reads them. ruby.offsets checks all of this. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define RUBY_RELEASES "3.1 to 4.0"

/* What differs between releases. Most are offsets, and zero where a release has no such field. */
typedef struct Layout {
    uint16_t release; /* 304 for 3.4 */
    uint16_t frame_size;
    uint16_t context_machine_stack; /* its start, its end and its size */
    uint16_t context_size;
    uint16_t thread_context;
    uint16_t thread_vm;
    uint16_t thread_ready_link; /* in the queue of the threads that wait for the GVL */
    uint16_t thread_name;       /* patch releases move it by a word or two */
    uint16_t body_last_line;
    uint16_t body_line_entries;
    uint16_t body_line_count;
    uint16_t body_line_index;
    uint16_t line_entry_size;
    uint16_t definition_id;
    uint16_t class_path;
    uint16_t class_attached;
    uint16_t vm_shapes;
    uint16_t singleton_flag;
    uint16_t string_embedded;
    uint16_t array_length_mask;
    uint16_t last_operator; /* the highest ID that is its own serial number */
} Layout;

/* NULL for a release that the adapter does not read. */
const Layout *ruby_layout_find(int release);

/* An object's first word has its type, and the kind of an internal object. */
enum {
    TYPE_MASK = 0x1f,
    TYPE_CLASS = 0x02,
    TYPE_MODULE = 0x03,
    TYPE_STRING = 0x05,
    TYPE_ARRAY = 0x07,
    TYPE_INTERNAL = 0x1a,
    INTERNAL_MASK = 0xf000 | TYPE_MASK,
    INTERNAL_SPECIAL_VARIABLES = 0x2000 | TYPE_INTERNAL,
    INTERNAL_METHOD = 0x6000 | TYPE_INTERNAL,
    INTERNAL_ISEQ = 0x7000 | TYPE_INTERNAL,
};

enum {
    OBJECT_CLASS = 8,
    STRING_IS_ON_HEAP = 1 << 13,
    ARRAY_IS_EMBEDDED = 1 << 13,
    ARRAY_LENGTH_SHIFT = 15,
    ARRAY_EMBEDDED = 16,
    ID_SERIAL_SHIFT = 4,
    ISEQ_BODY = 16,
    SPECIAL_VARIABLES_METHOD = 8,
    DEFINITION_C_FUNCTION = 8,
    CALL_INFO_ID = 16,
    CALL_INFO_PACKED_ID_SHIFT = 32,
};

/* Only in 3.1. */
enum {
    STRING_LENGTH_SHIFT = 14,
    STRING_LENGTH_MASK = 31,
    CLASS_EXTENSION = 24,
    EXTENSION_VARIABLES = 8,
    TABLE_FIRST = 32, /* of its entries, and then their end and their address */
};

/* Only in 3.2. */
enum { CLASS_VARIABLES = 32, SHAPE_ID_SHIFT = 32 };

typedef struct Shape {
    uintptr_t edges;
    uintptr_t variable;
    uint32_t variable_count;
    uint32_t capacity;
    uint16_t type_and_pool;
    uint32_t parent;
} Shape;

typedef struct String {
    uintptr_t flags;
    uintptr_t class;
    size_t length;
    uintptr_t bytes;
} String;

typedef struct Array {
    uintptr_t flags;
    uintptr_t class;
    size_t length;
    size_t capacity;
    uintptr_t items;
} Array;

/* Each fiber has an execution context. Its control frames grow down from the end of `stack`. */
typedef struct ExecutionContext {
    uintptr_t stack;
    size_t stack_words;
    uintptr_t frame;
    uintptr_t tag;
    uintptr_t interrupts;
    uintptr_t fiber;
    uintptr_t thread;
} ExecutionContext;

typedef struct ControlFrame {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t iseq;
    uintptr_t self;
    uintptr_t environment; /* the address of Environment.flags */
} ControlFrame;

typedef struct Environment {
    uintptr_t method;
    uintptr_t outer; /* unless it is local. The two lowest bits are a tag */
    uintptr_t flags;
} Environment;

enum {
    MAGIC_MASK = 0x7fff0001,
    MAGIC_METHOD = 0x11110001,
    MAGIC_BLOCK = 0x22220001,
    MAGIC_CLASS = 0x33330001,
    MAGIC_TOP = 0x44440001,
    MAGIC_C_METHOD = 0x55550001,
    MAGIC_C_BLOCK = 0x66660001,
    MAGIC_EVAL = 0x77770001,
    MAGIC_RESCUE = 0x78880001,
    MAGIC_DUMMY = 0x79990001,
    FLAG_LOCAL = 0x02,
    FLAG_FINISH = 0x20,       /* C has started an interpreter to run this frame */
    FLAG_BLOCK_METHOD = 0x40, /* from define_method */
};

typedef struct MethodEntry {
    uintptr_t flags;
    uintptr_t defined_class;
    uintptr_t definition;
    uintptr_t called_id;
    uintptr_t owner;
} MethodEntry;

/* The start of an instruction sequence's body. */
typedef struct Body {
    uint32_t type;
    uint32_t word_count;
    uintptr_t words;
    uint8_t parameters[48];
    uintptr_t paths; /* a String, or an Array of the path as given and the real path */
    uintptr_t base_label;
    uintptr_t label;
    uint32_t first_line; /* a Fixnum in 3.1 */
} Body;

enum { ISEQ_TYPE_EVAL = 6 };
enum { EVENT_CALL = 0x0008, EVENT_BLOCK_CALL = 0x0100, HOOK_IS_SAFE = 1, HOOK_IS_RAW = 4 };
