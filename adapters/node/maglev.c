/* The formats here are those of V8 13.6 to 14.6. */
#include "maglev.h"

#include "kit/byte_stream.h"

/* Indexes of DeoptimizationData, and within each of its exits. */
enum { TRANSLATIONS_INDEX = 0, BYTECODES_INDEX = 2, EXIT_SIZE = 3, EXIT_TRANSLATION = 1 };

/* A translation is a list of operations: its beginning, then each frame followed by its values. */
enum {
    LAST_INTERPRETED_FRAME = 1, /* bytecode offset, function, bytecode, and more */
    LAST_SCRIPT_FRAME = 3,
    MATCH_BASIS =
        44,       /* so many operations are those of an earlier translation, at the same place */
    OPCODE_COUNT, /* a higher opcode is a short form of that */
    MAX_OPERANDS = 6,
};
static const char operand_counts[OPCODE_COUNT + 1] =
    "643321343331003311101111111111111111101111121";

typedef struct Operation {
    uint8_t opcode;
    uint64_t operands[MAX_OPERANDS];
} Operation;

/* The table of safe points follows the code. Returns the exit's number plus one, or zero. */
static uint32_t find_exit(const Vm *vm, const V8Code *code, uint32_t return_offset) {
    struct {
        uint32_t stack_slots;
        uint32_t count;
        uint32_t has_exits : 1, registers_size : 3, offset_size : 3, exit_size : 3;
        uint32_t tagged_slots;
    } header;
    const uintptr_t table = code->start + code->size;
    if (!READ(vm->memory, table, &header) || !header.has_exits || header.count > code->size) {
        return 0;
    }
    const size_t size = 2U * header.offset_size + header.exit_size + 1 + header.registers_size;
    ByteStream stream = stream_of(vm->memory, (Text){table + sizeof header, header.count * size});
    for (uint32_t i = 0; i < header.count; i++) {
        const uint32_t offset = stream_little_endian(&stream, header.offset_size);
        const uint32_t exit = stream_little_endian(&stream, header.exit_size);
        /* Once the code has been thrown away, the call returns here instead. */
        const uint32_t detour = stream_little_endian(&stream, header.offset_size) - 1;
        if (offset == return_offset || detour == return_offset) {
            return exit;
        }
        stream_little_endian(&stream, 1); /* spilled slots */
        stream_little_endian(&stream, header.registers_size);
    }
    return 0;
}

static bool read_operation(ByteStream *stream, Operation *operation) {
    if (!stream_next(stream, &operation->opcode)) {
        return false;
    }
    if (operation->opcode >= OPCODE_COUNT) {
        *operation = (Operation){MATCH_BASIS, {operation->opcode - OPCODE_COUNT}};
        return true;
    }
    for (int i = 0; i < operand_counts[operation->opcode] - '0'; i++) {
        if (!stream_varint(stream, V8_DIGIT_BITS, &operation->operands[i])) {
            return false;
        }
    }
    return true;
}

static int32_t signed_operand(const Operation *operation, int index) {
    const int32_t magnitude = (int32_t)(operation->operands[index] >> 1 & INT32_MAX);
    return operation->operands[index] & 1 ? -magnitude : magnitude;
}

typedef struct Translation {
    ByteStream own;
    ByteStream basis;
    uint64_t matches_left;
} Translation;

/* Returns the number of its frames that are JavaScript's. */
static int32_t open_translation(const Vm *vm, Tagged all, uint32_t start,
                                Translation *translation) {
    enum { DISTANCE_TO_BASIS = 0, SCRIPT_FRAME_COUNT = 2 };
    const uintptr_t first = all - V8_OBJECT_TAG + V8_ARRAY_ITEMS;
    const uint32_t length = node_length(vm, all);
    Operation begin = {0};
    Operation unused;
    translation->matches_left = 0;
    translation->own =
        stream_of(vm->memory, (Text){first + start, start < length ? length - start : 0});
    if (!read_operation(&translation->own, &begin) || begin.operands[DISTANCE_TO_BASIS] > start) {
        return 0;
    }
    const uint32_t distance = begin.operands[DISTANCE_TO_BASIS];
    translation->basis = stream_of(vm->memory, (Text){first + start - distance, distance});
    read_operation(&translation->basis, &unused);
    return signed_operand(&begin, SCRIPT_FRAME_COUNT);
}

static bool next_operation(Translation *translation, Operation *operation) {
    Operation matched = {0};
    const bool has_match = read_operation(&translation->basis, &matched);
    if (translation->matches_left == 0) {
        if (!read_operation(&translation->own, operation)) {
            return false;
        }
        if (operation->opcode != MATCH_BASIS) {
            return true;
        }
        translation->matches_left = operation->operands[0];
    }
    translation->matches_left--;
    *operation = matched;
    return has_match;
}

size_t node_maglev_calls(const Vm *vm, const V8Code *code, uintptr_t pc,
                         V8Activation calls[V8_MAGLEV_MAX_DEPTH]) {
    const V8Layout *layout = &vm->process->build.layout;
    const uint32_t exit = layout->exits_index ? find_exit(vm, code, pc + 1 - code->start) : 0;
    if (exit == 0) {
        return 0;
    }
    const Tagged data = node_field(vm, code->object, layout->code_deoptimization);
    const Tagged literals = node_item(vm, data, layout->literals_index);
    const Tagged bytecodes = node_item(vm, data, BYTECODES_INDEX);
    const Tagged start = node_item(
        vm, data, layout->exits_index + (size_t)(exit - 1) * EXIT_SIZE + EXIT_TRANSLATION);
    Translation translation;
    Operation operation = {0};
    size_t count = 0;
    int32_t left = open_translation(vm, node_item(vm, data, TRANSLATIONS_INDEX),
                                    node_integer(start), &translation);
    while (left > 0 && count < V8_MAGLEV_MAX_DEPTH && next_operation(&translation, &operation)) {
        left -= operation.opcode <= LAST_SCRIPT_FRAME;
        if (operation.opcode <= LAST_INTERPRETED_FRAME) {
            calls[count++] = (V8Activation){
                .offset = signed_operand(&operation, 0),
                .shared = node_item(vm, literals, (uint32_t)signed_operand(&operation, 1)),
                .bytecode = node_item(vm, bytecodes, (uint32_t)signed_operand(&operation, 2))};
        }
    }
    return count;
}
