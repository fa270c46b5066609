/* The formats are those of the opcode maps in Intel's manual, volume 2, appendix A. */
#include "arch/x86_64/instructions.h"

#include <string.h>

/*
 * What follows each opcode, in rows of sixteen:
 *   .  nothing       m  ModRM                    b, B  a byte, after ModRM if a capital
 *   w  two bytes     o  an address               z, Z  four bytes or two, likewise
 *   v  z, or eight   t  ModRM, and b or z if it is a test
 *   p  it is a prefix, r REX, e an escape to another map, and x is refused
 */
static const char plain_formats[] = "mmmmbzxxmmmmbzxe"
                                    "mmmmbzxxmmmmbzxx"
                                    "mmmmbzpxmmmmbzpx"
                                    "mmmmbzpxmmmmbzpx"
                                    "rrrrrrrrrrrrrrrr"
                                    "................"
                                    "xxemppppzZbBxxxx"
                                    "bbbbbbbbbbbbbbbb"
                                    "BZxBmmmmmmmmmmmm"
                                    "..........x....."
                                    "oooo....bz......"
                                    "bbbbbbbbvvvvvvvv"
                                    "BBw.eeBZx.xxxxxx"
                                    "mmmmxxx.mmmmmmmm"
                                    "bbbbxxxxzzxbxxxx"
                                    "pxppx.tt..xx..mm";

static const char escaped_formats[] = "mmmmx.xxxxxxxmxx"
                                      "mmmmmmmmmmmmmmmm"
                                      "xxxxxxxxmmmmmmmm"
                                      "x.x.xxxxexexxxxx"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "BBBBmmm.mmmmmmmm"
                                      "zzzzzzzzzzzzzzzz"
                                      "mmmmmmmmmmmmmmmm"
                                      "xx.mBmxxxxxmBmmm"
                                      "mmmmmmmmmxBmmmmm"
                                      "mmBmBBBm........"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmx";

enum {
    OPERAND_SIZE = 0x66,
    ESCAPE = 0x0f,
    ESCAPE_WITH_BYTE = 0x3a,
    VEX_LONG = 0xc4,
    VEX_SHORT = 0xc5,
    REX_B = 1,
    REX_X = 2,
    REX_R = 4,
    REX_W = 8,
};

typedef struct Decoder {
    const uint8_t *next;
    unsigned rex;
    bool is_short; /* its operands have 16 bits */
} Decoder;

/* Zero unless it has one byte or four: no other size matters to the stack. */
static int32_t take_number(Decoder *decoder, size_t size) {
    int32_t number = size == 1 ? (int8_t)*decoder->next : 0;
    if (size == sizeof number) {
        memcpy(&number, decoder->next, sizeof number);
    }
    decoder->next += size;
    return number;
}

static unsigned extend(const Decoder *decoder, unsigned field, unsigned rex_bit) {
    return field % 8 + (decoder->rex & rex_bit ? 8 : 0);
}

static void take_modrm(Decoder *decoder, X86Instruction *instruction) {
    enum { PLAIN, WITH_BYTE, WITH_WORD, REGISTER };
    const unsigned modrm = *decoder->next++;
    const unsigned mode = modrm >> 6;
    instruction->reg = extend(decoder, modrm >> 3, REX_R);
    if (mode == REGISTER) {
        instruction->direct = extend(decoder, modrm, REX_B);
        return;
    }
    const bool has_sib = modrm % 8 == X86_RSP;
    const unsigned base = has_sib ? *decoder->next++ : modrm;
    const bool has_index = has_sib && extend(decoder, base >> 3, REX_X) != X86_RSP;
    const bool has_base = mode != PLAIN || base % 8 != X86_RBP;
    instruction->base = has_base && !has_index ? extend(decoder, base, REX_B) : X86_NO_REGISTER;
    instruction->displacement =
        take_number(decoder, mode == WITH_WORD || !has_base ? 4 : mode == WITH_BYTE);
}

/* VEX and EVEX name a map in the bytes after their first. Returns the format. */
static char take_vector_opcode(Decoder *decoder, unsigned first) {
    enum { MAP_ESCAPED = 1, MAP_WITH_BYTE = 3 };
    const unsigned map = first == VEX_SHORT ? MAP_ESCAPED : *decoder->next % 8;
    decoder->next += first == VEX_SHORT ? 1 : first == VEX_LONG ? 2 : 3;
    const char escaped = escaped_formats[*decoder->next++];
    if (map == MAP_ESCAPED && (escaped == '.' || escaped == 'B')) {
        return escaped;
    }
    return map == MAP_WITH_BYTE ? 'B' : 'm';
}

static char take_opcode(Decoder *decoder, unsigned *opcode) {
    const unsigned first = *opcode = *decoder->next++;
    if (plain_formats[first] != 'e') {
        return plain_formats[first];
    }
    *opcode = X86_OTHER;
    if (first != ESCAPE) {
        return take_vector_opcode(decoder, first);
    }
    const unsigned second = *decoder->next++;
    if (escaped_formats[second] == 'e') {
        decoder->next++;
        return second == ESCAPE_WITH_BYTE ? 'B' : 'm';
    }
    *opcode = X86_ESCAPED + second;
    return escaped_formats[second];
}

static size_t immediate_size(const Decoder *decoder, char format, const X86Instruction *known) {
    const size_t usual = decoder->is_short && !known->is_wide ? 2 : 4;
    switch (format) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return known->is_wide ? 8 : usual;
    case 'o':
        return 8;
    case 't':
        return known->reg % 8 > 1 ? 0 : known->opcode % 2 ? usual : 1;
    default:
        return 0;
    }
}

bool x86_decode(const uint8_t bytes[X86_BUFFER_SIZE], X86Instruction *instruction) {
    Decoder decoder = {.next = bytes};
    for (; decoder.next < bytes + X86_LONGEST &&
           (plain_formats[*decoder.next] == 'p' || plain_formats[*decoder.next] == 'r');
         decoder.next++) {
        decoder.is_short |= *decoder.next == OPERAND_SIZE;
        decoder.rex = plain_formats[*decoder.next] == 'r' ? *decoder.next : 0;
    }
    *instruction = (X86Instruction){
        .is_wide = decoder.rex & REX_W, .direct = X86_NO_REGISTER, .base = X86_NO_REGISTER};
    const char format = take_opcode(&decoder, &instruction->opcode);
    instruction->reg = extend(&decoder, instruction->opcode, REX_B);
    if (format == 'm' || format == 'B' || format == 'Z' || format == 't') {
        take_modrm(&decoder, instruction);
    }
    instruction->immediate = take_number(&decoder, immediate_size(&decoder, format, instruction));
    instruction->length = (unsigned)(decoder.next - bytes);
    return format != 'x' && instruction->length <= X86_LONGEST;
}
