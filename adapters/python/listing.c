#include "listing.h"

#include "instructions.h"
#include "kit/string_buffer.h"
#include "lines.h"

enum {
    /* In units. Longer code is listed in parts, as it is sampled: most often it is a table. */
    LONGEST_WHOLE = 4096,
    PART_LENGTH = 256,
    /*
     * A remembered place has its line, how far it is into its instruction, and a bit that is set.
     */
    DISTANCE_BITS = 4,
    LINE_SHIFT = DISTANCE_BITS + 1,
};

static void add_name(Phrase *phrase, const Code *code, size_t field, size_t index) {
    char name[NAME_CAPACITY / 4];
    const uintptr_t names = word_at(code->memory, code->address + field);
    str_copy(code->memory, tuple_item(code->memory, names, index), name, sizeof name);
    phrase_add(phrase, " ; ");
    phrase_add(phrase, name);
}

static void add_operand(Phrase *phrase, const Code *code, const Instruction *at) {
    phrase_add_integer(phrase, at->argument);
    if (at->operand == 'v') {
        add_name(phrase, code, CODE_VARIABLES, at->argument);
    } else if (at->operand >= 'n' && at->operand <= 'p') {
        add_name(phrase, code, CODE_NAMES, at->argument >> (at->operand - 'n'));
    } else if (at->operand == 'f' || at->operand == 'b') {
        const int64_t distance = at->operand == 'f' ? at->argument : -(int64_t)at->argument;
        phrase_add(phrase, " ; to ");
        phrase_add_integer(phrase, ((int64_t)at->end + distance) * CODE_UNIT);
    }
}

static bool define(const Code *code, SeamFunction function, const Instruction *at, uint32_t line) {
    char name[OPCODE_NAME_CAPACITY];
    Phrase operand = {0};
    instruction_name(at, name);
    if (at->operand != 'x') {
        add_operand(&operand, code, at);
    }
    return seam_instruction_define(&(SeamInstruction){.size = sizeof(SeamInstruction),
                                                      .function = function,
                                                      .offset = at->unit * CODE_UNIT,
                                                      .line = line,
                                                      .opcode = name,
                                                      .operands = operand.letters});
}

static void list_around(const Code *code, SeamFunction function, size_t unit) {
    const size_t length = code->unit_count <= LONGEST_WHOLE ? LONGEST_WHOLE : PART_LENGTH;
    const size_t first = unit - unit % length;
    const uint64_t key = seam_key_add(seam_key_add((uintptr_t)list_around, function), first);
    if (!function || seam_recall(key)) {
        return;
    }
    Decoder decoder;
    Lines lines;
    decoder_open(&decoder, code);
    lines_open(&lines, code);
    while (decoder_next(&decoder) && decoder.at.unit < first + length) {
        if (decoder.at.unit >= first &&
            !define(code, function, &decoder.at, lines_find(&lines, decoder.at.unit))) {
            return;
        }
    }
    seam_remember(key, true);
}

static size_t find_start(const Code *code, size_t unit) {
    Decoder decoder;
    decoder_open(&decoder, code);
    while (decoder_next(&decoder)) {
        if (unit < decoder.at.end) {
            return decoder.at.unit;
        }
    }
    return unit;
}

__attribute__((noinline)) static uint32_t find_place(const Code *code, SeamFunction function,
                                                     size_t unit) {
    const size_t start = find_start(code, unit);
    Lines lines;
    lines_open(&lines, code);
    list_around(code, function, start);
    return lines_find(&lines, start) << LINE_SHIFT | (uint32_t)(unit - start) << 1 | 1;
}

SeamPosition listing_locate(const Code *code, SeamFunction function, size_t unit) {
    const uint64_t key = seam_key_add(seam_key_add(code->key, function), unit + 1);
    uint32_t place = seam_recall(key);
    if (!place) {
        place = find_place(code, function, unit);
        seam_remember(key, place);
    }
    const size_t start = unit - (place >> 1) % (1 << DISTANCE_BITS);
    return (SeamPosition){.line = place >> LINE_SHIFT, .offset = start * CODE_UNIT};
}
