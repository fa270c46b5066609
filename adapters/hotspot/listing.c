/* Lists a method's bytecode much as javap does. */
#include <classfile_constants.h>

#include "constants.h"
#include "kit/byte_stream.h"
#include "kit/string_buffer.h"
#include "lines.h"
#include "listing.h"
#include "opcodes.h"

/* A constant that refers to two others has their indices in the halves of its first four bytes. */
enum { INDEX_BITS = 16 };

typedef struct Listing {
    const JvmMethod *method;
    ByteStream code;
    uint32_t offset; /* of the instruction that is being read */
    StringBuffer operands;
} Listing;

static uintptr_t constant(const Listing *listing, uint16_t index) {
    return hotspot_constant(listing->method->vm, listing->method->pool, index);
}

static int32_t read_signed(Listing *listing, unsigned size) {
    const unsigned unused_bits = (sizeof(int32_t) - size) * 8;
    return (int32_t)(stream_big_endian(&listing->code, size) << unused_bits) >> unused_bits;
}

/* HotSpot writes the operands that it replaces in the processor's order. */
static int32_t read_rewritten(Listing *listing, unsigned size) {
    return (int32_t)hotspot_get_signed(listing->method->vm, listing->code.at,
                                       (JvmField){.size = size});
}

static void add_class(Listing *listing, uint16_t index) {
    hotspot_add_class(&listing->operands, listing->method->vm,
                      constant(listing, constant(listing, index) >> INDEX_BITS));
}

static void add_constant(Listing *listing, uint16_t index) {
    enum { UNRESOLVED_CLASS = 100 };
    const Vm *vm = listing->method->vm;
    const uintptr_t tags = hotspot_get(vm, listing->method->pool, layout_of(vm)->pool.tags);
    const uint8_t tag = hotspot_get(vm, tags, (JvmField){layout_of(vm)->pool.first_tag + index, 1});
    const int64_t value = constant(listing, index);
    if (tag == JVM_CONSTANT_Integer || tag == JVM_CONSTANT_Long) {
        buffer_add_integer(&listing->operands, tag == JVM_CONSTANT_Long ? value : (int32_t)value);
    } else if (tag == JVM_CONSTANT_Class || tag == UNRESOLVED_CLASS) {
        add_class(listing, index);
    }
}

static void add_member(Listing *listing, const JvmCacheTable *table, size_t entry) {
    const JvmMethod *method = listing->method;
    const uintptr_t member =
        constant(listing, hotspot_cached_constant(method->vm, method->pool, table, entry));
    if (table != &layout_of(listing->method->vm)->pool.call_sites) {
        add_class(listing, member);
        buffer_add(&listing->operands, ".");
    }
    const uintptr_t name_and_type = constant(listing, member >> INDEX_BITS);
    hotspot_add_symbol(&listing->operands, method->vm, constant(listing, name_and_type));
}

static void add_call_site(Listing *listing) {
    const int32_t entry = read_rewritten(listing, sizeof entry); /* inverted before JDK 23 */
    add_member(listing, &layout_of(listing->method->vm)->pool.call_sites,
               entry < 0 ? ~entry : entry);
}

static void add_primitive(Listing *listing) {
    enum { FIRST = 4, TYPES = 8 };
    static const char *const names[TYPES] = {"boolean", "char",  "float", "double",
                                             "byte",    "short", "int",   "long"};
    buffer_add(&listing->operands, names[(stream_byte(&listing->code) + FIRST) % TYPES]);
}

/* This and the next two return the instruction's length. */
static uint32_t add_local(Listing *listing, JvmOperands operands, unsigned size) {
    buffer_add_integer(&listing->operands, stream_big_endian(&listing->code, size));
    if (operands == JVM_OPERANDS_INCREMENT) {
        buffer_add(&listing->operands, ", ");
        buffer_add_integer(&listing->operands, read_signed(listing, size));
    }
    return listing->code.at - listing->method->bytecode.start - listing->offset;
}

static uint32_t add_switch(Listing *listing, JvmOperands operands) {
    enum { SIZE = sizeof(int32_t) };
    const uint32_t head = SIZE - listing->offset % SIZE; /* the opcode and its padding */
    listing->code.at += head - 1 + SIZE;                 /* and the default's target */
    const uint32_t first = stream_big_endian(&listing->code, SIZE);
    const bool is_table = operands == JVM_OPERANDS_TABLE;
    const uint16_t cases = is_table ? stream_big_endian(&listing->code, SIZE) - first + 1 : first;
    buffer_add_integer(&listing->operands, cases);
    buffer_add(&listing->operands, cases == 1 ? " case" : " cases");
    return head + SIZE * (is_table ? 3 + cases : 2 + 2 * cases);
}

static uint32_t add_operands(Listing *listing, JvmOpcode opcode) {
    const unsigned size = opcode.length - 1;
    switch (opcode.operands) {
    case JVM_OPERANDS_LOCAL:
    case JVM_OPERANDS_INCREMENT:
        return add_local(listing, opcode.operands, sizeof(uint8_t));
    case JVM_OPERANDS_WIDE:
        opcode = hotspot_opcode(stream_byte(&listing->code));
        buffer_add(&listing->operands, opcode.name ? opcode.name : "");
        buffer_add(&listing->operands, " ");
        return add_local(listing, opcode.operands, sizeof(uint16_t));
    case JVM_OPERANDS_TABLE:
    case JVM_OPERANDS_PAIRS:
        return add_switch(listing, opcode.operands);
    case JVM_OPERANDS_NUMBER:
        buffer_add_integer(&listing->operands, read_signed(listing, size));
        break;
    case JVM_OPERANDS_CONSTANT:
        add_constant(listing, stream_big_endian(&listing->code, size));
        break;
    case JVM_OPERANDS_JUMP:
        buffer_add_integer(&listing->operands,
                           (int64_t)listing->offset + read_signed(listing, size));
        break;
    case JVM_OPERANDS_FIELD:
    case JVM_OPERANDS_METHOD:
        add_member(listing,
                   opcode.operands == JVM_OPERANDS_FIELD
                       ? &layout_of(listing->method->vm)->pool.fields
                       : &layout_of(listing->method->vm)->pool.methods,
                   (uint16_t)read_rewritten(listing, sizeof(uint16_t)));
        break;
    case JVM_OPERANDS_CALL_SITE:
        add_call_site(listing);
        break;
    case JVM_OPERANDS_CLASS:
        add_class(listing, stream_big_endian(&listing->code, sizeof(uint16_t)));
        break;
    case JVM_OPERANDS_PRIMITIVE:
        add_primitive(listing);
        break;
    case JVM_OPERANDS_NONE:
        break;
    }
    return opcode.length;
}

void hotspot_method_list(const JvmMethod *method, SeamFunction function) {
    Listing listing = {.method = method,
                       .code = stream_from(method->vm->memory, method->bytecode.start)};
    JvmLines lines = hotspot_lines_open(method);
    while (listing.offset < method->bytecode.end - method->bytecode.start) {
        listing.code.at = method->bytecode.start + listing.offset;
        listing.operands.length = 0;
        listing.operands.letters[0] = '\0';
        const JvmOpcode opcode = hotspot_opcode(stream_byte(&listing.code));
        if (!opcode.name) {
            return;
        }
        const uint32_t length = add_operands(&listing, opcode);
        seam_instruction_define(
            &(SeamInstruction){.size = sizeof(SeamInstruction),
                               .function = function,
                               .offset = listing.offset,
                               .line = hotspot_lines_advance(&lines, listing.offset),
                               .opcode = opcode.name,
                               .operands = listing.operands.letters});
        listing.offset += length;
    }
}
