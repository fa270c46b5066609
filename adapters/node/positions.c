#include "positions.h"

#include "kit/byte_stream.h"
#include "kit/cache.h"

/* The first four bytecodes are prefixes, which double and quadruple operands by turns. */
enum { PREFIX_COUNT = 4 };

V8Position node_position_unpack(uint64_t bits) {
    enum { IS_EXTERNAL = 1, CHARACTER_BITS = 30, INLINING_BITS = 16 };
    const int32_t character = (int32_t)((bits >> 1) % (1U << CHARACTER_BITS));
    const int32_t inlining = (int32_t)((bits >> (1 + CHARACTER_BITS)) % (1U << INLINING_BITS));
    return (V8Position){bits & IS_EXTERNAL ? -1 : character - 1, inlining - 1};
}

/*
 * An entry is two differences from the one before. The first has flags in its lowest bit, or from
 * V8 14 on in two. The second has its sign there.
 */
static uint64_t search_positions(const Vm *vm, Tagged table, int32_t offset) {
    const int flag_bits = vm->process->build.layout.major >= 14 ? 2 : 1;
    uint64_t position = 0;
    uint64_t step;
    uint64_t move;
    ByteStream stream = node_bytes(vm, table, V8_ARRAY_ITEMS);
    for (int64_t at = V8_ENTRY_OFFSET; stream_varint(&stream, V8_DIGIT_BITS, &step);) {
        at += (uint32_t)(step >> flag_bits);
        if (at > offset || !stream_varint(&stream, V8_DIGIT_BITS, &move)) {
            break;
        }
        position += (uint64_t)zigzag_decode(move);
    }
    return position;
}

V8Position node_position_find(const Vm *vm, Tagged table, int32_t offset, uint64_t owner) {
    /* It takes two entries if it is in an inlined function. The lowest bit is free to say so. */
    enum { HAS_HIGH_HALF = 1 };
    const uint64_t key = KEY(owner, table, (uint32_t)offset);
    const uint64_t high_key = seam_key_add(key, HAS_HIGH_HALF);
    const uint32_t low = seam_recall(key);
    const uint64_t high = low & HAS_HIGH_HALF ? seam_recall(high_key) : 0;
    if (low && (high || !(low & HAS_HIGH_HALF))) {
        return node_position_unpack(high << 32 | (low & ~(uint32_t)HAS_HIGH_HALF));
    }
    const uint64_t bits = search_positions(vm, table, offset);
    const V8Position position = node_position_unpack(bits);
    if (position.character >= 0) {
        seam_remember(high_key, bits >> 32);
        seam_remember(key, (uint32_t)bits | (bits >> 32 ? HAS_HIGH_HALF : 0));
    }
    return position;
}

/* Returns the size of the bytecode that it passes, or zero. */
static uint32_t skip_bytecode(const Vm *vm, ByteStream *stream) {
    uint8_t byte;
    if (!stream_next(stream, &byte)) {
        return 0;
    }
    const size_t scale = byte < PREFIX_COUNT ? 1 + byte % 2 : 0;
    if (scale && !stream_next(stream, &byte)) {
        return 0;
    }
    const uint32_t size = vm->process->build.bytecode_sizes[scale][byte];
    stream->at += size ? size - 1 : 0;
    return size ? size + (scale > 0) : 0;
}

/* The table has the length of the prologue's machine code, and then that of each bytecode's. */
static int32_t search_baseline(const Vm *vm, Tagged table, Tagged bytecode, uint32_t offset) {

    uint64_t end;
    uint64_t length;
    ByteStream lengths = node_bytes(vm, table, V8_ARRAY_ITEMS);
    ByteStream bytecodes = node_bytes(vm, bytecode, vm->process->build.bytecode_header);
    if (!stream_varint(&lengths, V8_DIGIT_BITS, &end) || offset < end) {
        return V8_ENTRY_OFFSET;
    }
    for (uint32_t at = 0, size = 1; size && stream_varint(&lengths, V8_DIGIT_BITS, &length);
         at += size) {
        end += length;
        if (offset < end) {
            return (int32_t)at;
        }
        size = skip_bytecode(vm, &bytecodes);
    }
    return V8_ENTRY_OFFSET;
}

int32_t node_baseline_offset(const Vm *vm, Tagged table, Tagged bytecode, uint32_t offset,
                             uint64_t owner) {
    const uint64_t key = KEY(owner, table, offset);
    const uint32_t found =
        CACHED(key, search_baseline(vm, table, bytecode, offset) - V8_ENTRY_OFFSET);
    return (int32_t)found + V8_ENTRY_OFFSET;
}

bool node_bytecode_name(const Vm *vm, Tagged bytecode, uint32_t offset,
                        char name[V8_BYTECODE_NAME_SIZE]) {
    const uint16_t bytes = node_field(vm, bytecode, vm->process->build.bytecode_header + offset);
    const uint8_t first = bytes;
    const uintptr_t text =
        vm->process->build.bytecode_names[first < PREFIX_COUNT ? bytes >> 8 : first];
    if (text) {
        read_string(vm->memory, text, name, V8_BYTECODE_NAME_SIZE);
    }
    return text != 0;
}
