/* The adapter's context: where one process's JVM keeps what is read. Fields have HotSpot's names.
 */
#pragma once

#include <stdatomic.h>

#include "kit/memory.h"

/* A field of one of the VM's types. A static one has its address for an offset. */
typedef struct JvmField {
    uintptr_t offset;
    size_t size; /* zero if this release has no such field */
} JvmField;

enum { JVM_WORD = 8, JVM_MAX_CODE_HEAPS = 4, JVM_TABLE_EXPORTS = 12 };

/* An interpreted frame, in words from its frame pointer. */
enum {
    JVM_SLOT_SENDER_SP = -1,
    JVM_SLOT_METHOD = -3,
    JVM_SLOT_LOCALS = -7,
    JVM_SLOT_BYTECODE = -8,
};

/* For seam_walk_register. The interpreter keeps its bytecode pointer in r13. */
enum { JVM_RBX, JVM_RBP, JVM_R12, JVM_R13, JVM_R14, JVM_R15 };

typedef struct JvmRange {
    uintptr_t start;
    uintptr_t end;
} JvmRange;

typedef struct JvmCodeHeap {
    JvmRange reserved;
    uintptr_t committed_end_at;
    uintptr_t segment_map;
    unsigned segment_bits;
} JvmCodeHeap;

/* Maps the operand that HotSpot has rewritten in an instruction back to a constant's index. */
typedef struct JvmCacheTable {
    JvmField array; /* absent where the entries follow the cache itself */
    size_t first_entry;
    size_t entry_size;
    JvmField constant;
} JvmCacheTable;

typedef struct JvmZHeap {
    bool is_used;
    bool is_generational;
    uintptr_t offset_mask;
    uintptr_t color_mask_at;  /* the good colors if it is generational, and else the stale ones */
    uintptr_t forwardings[2]; /* each generation's array, or zero */
    struct {
        size_t size; /* its hash table follows */
        JvmField start, alignment, length;
    } forwarding;
} JvmZHeap;

typedef struct JvmLayout {
    unsigned release;
    char version[64];
    JvmRange interpreter;
    uintptr_t call_stub_return; /* where Java code returns to when C++ has called it */
    JvmCodeHeap heaps[JVM_MAX_CODE_HEAPS];
    size_t heap_count;
    struct {
        size_t size;
        JvmField used;
    } block;
    struct {
        JvmField name, frame_size, frame_complete;
        /* Addresses before JDK 23, and since then offsets from the blob. */
        JvmField code_start, code_end;
        JvmField relocation_size, mutable_data;
    } blob;
    struct {
        JvmField method, compile_id, level, original_pc, stubs;
        JvmField deopt_handler, deopt_handle_handler; /* as code_start */
        /* These start from `immutable_data` since JDK 23. */
        JvmField immutable_data, descriptions, descriptions_end, scopes;
        JvmField metadata;
    } nmethod;
    struct {
        size_t size;
        JvmField pc, scope;
    } description;
    struct {
        JvmField body;
        size_t body_size; /* the bytecodes follow */
        JvmField pool, flags, code_size, name, signature;
    } method;
    struct {
        size_t size; /* the constants follow */
        JvmField holder, source_file, cache, length, tags;
        size_t first_tag;
        bool is_source_file_in_holder; /* in JDK 11 */
        JvmCacheTable fields, methods, call_sites;
    } pool;
    JvmField class_name;
    struct {
        JvmField length, text;
    } symbol;
    /* The rest is for threads' names and virtual threads, and any of it may be absent. */
    struct {
        JvmField base, shift;
        bool is_compressed;
        JvmZHeap z;
        size_t array_length; /* its offset */
    } heap;
    struct {
        uintptr_t string, thread; /* where the VM has these two in its array of well-known ones */
        JvmField field_stream, field_array, field_count, constants, size;
    } class;
    struct {
        JvmField list, count, items; /* JDK 11 has a linked list in their place */
        JvmField first, next, total;
        JvmField os_thread, id, object, virtual_object;
    } thread;
} JvmLayout;

typedef struct JvmProcess {
    JvmLayout layout;
    uintptr_t table_exports[JVM_TABLE_EXPORTS];
    JvmRange module;      /* until a VM that has no hooks has started, and its layout can be read */
    atomic_bool is_ready; /* the layout is whole */
    atomic_bool are_stub_groups_left; /* to the agent, which knows the names of their stubs */
    /* What a virtual thread's last frame on the stack returns to, once that has been seen. */
    _Atomic uintptr_t return_barrier;
    _Atomic uintptr_t continuation_entry; /* the code that a virtual thread's frames are under */
    _Atomic size_t continuation_entry_size;
    bool needs_stop;               /* it has told Seam so, which it does only from outside */
    struct PlaceMap *_Atomic maps; /* code.c's. It comes last, and is not copied */
} JvmProcess;

/* A JVM, and the means to read it. */
typedef struct Vm {
    const SeamMemory *memory;
    JvmProcess *process;
} Vm;

static inline const JvmLayout *layout_of(const Vm *vm) {
    return &vm->process->layout;
}

/* These give zero for what cannot be read. */
static inline uint64_t hotspot_get(const Vm *vm, uintptr_t object, JvmField field) {
    uint64_t value = 0;
    return field.size && vm->memory->read(vm->memory, object + field.offset, &value, field.size)
               ? value
               : 0;
}

static inline int64_t hotspot_get_signed(const Vm *vm, uintptr_t object, JvmField field) {
    const unsigned unused_bits = (JVM_WORD - field.size) % JVM_WORD * 8;
    return (int64_t)(hotspot_get(vm, object, field) << unused_bits) >> unused_bits;
}

static inline uintptr_t hotspot_word(const Vm *vm, uintptr_t address, intptr_t index) {
    return read_word(vm->memory, address + index * JVM_WORD);
}

static inline bool hotspot_range_has(JvmRange range, uintptr_t address) {
    return address - range.start < range.end - range.start;
}
