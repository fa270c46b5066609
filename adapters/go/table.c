#include "table.h"

#include "kit/byte_stream.h"
#include "segments.h"

static const GoFormat formats[] = {
    {0xfffffffa, 3, sizeof(uint64_t), 33}, /* Go 1.16 and 1.17 */
    {0xfffffff0, 4, sizeof(uint32_t), 33}, /* Go 1.18 and 1.19 */
    {0xfffffff1, 4, sizeof(uint32_t), 37}, /* Go 1.20 and later */
};

/* The start of a pcHeader. */
typedef struct Header {
    uint32_t magic;
    uint8_t padding[2];
    uint8_t pc_unit;
    uint8_t pointer_size;
} Header;

typedef struct Slice {
    uintptr_t items;
    size_t length;
    size_t capacity;
} Slice;

/* The start of the runtime's moduledata, which is the same in all those versions. */
typedef struct ModuleData {
    uintptr_t header;
    Slice names;
    Slice units;
    Slice files;
    Slice values;
    Slice functions;
    Slice index;
    uintptr_t buckets;
    uintptr_t lowest_pc;
    uintptr_t highest_pc;
    uintptr_t text;
} ModuleData;

/* What follows a _func's start. */
typedef union FunctionFields {
    struct {
        uint32_t name;
        uint32_t unread[2];
        uint32_t frame_sizes;
    };
    uint8_t bytes[40];
} FunctionFields;

/* A process that has ended is read from its files, whose pointers are not relocated. */
static uintptr_t relocated(uintptr_t bias, uintptr_t pointer) {
    return pointer < bias ? pointer + bias : pointer;
}

static const GoFormat *format_of(const Header *header) {
    for (size_t i = 0; i < COUNT(formats); i++) {
        if (formats[i].magic == header->magic) {
            return &formats[i];
        }
    }
    return NULL;
}

static bool read_table(const SeamMemory *memory, uintptr_t address, uintptr_t bias,
                       GoTable *table) {
    ModuleData data;
    Header header;
    uintptr_t names = 0;
    if (!READ(memory, address, &data) || !READ(memory, relocated(bias, data.header), &header)) {
        return false;
    }
    const GoFormat *format = format_of(&header);
    if (!format || !READ_AT(memory, relocated(bias, data.header), format->names_word, &names) ||
        data.names.items != data.header + names || data.index.length == 0) {
        return false;
    }
    *table = (GoTable){.format = *format,
                       .bias = bias,
                       .names = relocated(bias, data.names.items),
                       .values = relocated(bias, data.values.items),
                       .functions = relocated(bias, data.functions.items),
                       .index = relocated(bias, data.index.items),
                       .index_length = data.index.length,
                       .lowest_pc = relocated(bias, data.lowest_pc),
                       .highest_pc = relocated(bias, data.highest_pc),
                       .text = relocated(bias, data.text),
                       .pc_unit = header.pc_unit};
    return true;
}

/* A moduledata starts with pointers to the header and to the names, which come right after it. */
static bool search_segment(const SeamModule *module, const Elf64_Phdr *segment, uintptr_t bias,
                           GoTable *table) {
    enum { WORD = sizeof(uintptr_t), LARGEST_HEADER = 256 };
    const SeamMemory *memory = module_memory(module);
    const uintptr_t start = (bias + segment->p_vaddr + WORD - 1) / WORD * WORD;
    const uintptr_t end = bias + segment->p_vaddr + segment->p_filesz;
    uintptr_t words[2];
    for (uintptr_t at = start; at + sizeof(ModuleData) <= end && READ(memory, at, &words);
         at += WORD) {
        const uintptr_t header = relocated(bias, words[0]);
        if (words[1] - words[0] - 1 < LARGEST_HEADER && header >= module->start &&
            header < module->end && read_table(memory, at, bias, table)) {
            return true;
        }
    }
    return false;
}

/* No symbol or section is sure to mark the moduledata, but it is always among the variables. */
bool go_table_find(const SeamModule *module, GoTable *table) {
    Elf64_Phdr segment;
    uintptr_t bias = 0;
    for (size_t i = 0; go_module_segment(module, i, &segment, &bias); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) &&
            search_segment(module, &segment, bias, table)) {
            return true;
        }
    }
    return false;
}

/* A row of the index has two fields of one size: a function's start, and its _func's offset. */
static bool read_row(const SeamMemory *memory, const GoTable *table, size_t row, uintptr_t *start,
                     uintptr_t *function) {
    uint64_t wide[2] = {0};
    uint32_t narrow[2] = {0};
    const bool is_wide = table->format.start_size == sizeof *wide;
    const bool is_read = is_wide ? READ_AT(memory, table->index, row, &wide)
                                 : READ_AT(memory, table->index, row, &narrow);
    *start = is_wide ? relocated(table->bias, wide[0]) : table->text + narrow[0];
    *function = table->functions + (is_wide ? wide[1] : narrow[1]);
    return is_read;
}

bool go_function_at(const SeamMemory *memory, const GoTable *table, uintptr_t pc,
                    GoFunction *function) {
    FunctionFields fields;
    uintptr_t start = 0;
    uintptr_t address = 0;
    size_t low = 0;
    if (pc < table->lowest_pc || pc >= table->highest_pc) {
        return false;
    }
    for (size_t high = table->index_length - 1; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (!read_row(memory, table, middle, &start, &address)) {
            return false;
        }
        *(start <= pc ? &low : &high) = middle;
    }
    if (!read_row(memory, table, low, &start, &address) ||
        !READ(memory, address + table->format.start_size, &fields)) {
        return false;
    }
    *function =
        (GoFunction){.start = start,
                     .name = table->names + fields.name,
                     .frame_sizes = fields.frame_sizes ? table->values + fields.frame_sizes : 0,
                     .flags = fields.bytes[table->format.flags_at]};
    return true;
}

/* Each run has its change of value, with the sign in the low bit, and then its length. */
int32_t go_frame_size(const SeamMemory *memory, const GoTable *table, const GoFunction *function,
                      uintptr_t pc) {
    enum { DIGIT_BITS = 7 };
    ByteStream runs = stream_from(memory, function->frame_sizes);
    int64_t size = -1;
    uint64_t change = 0;
    uint64_t length = 0;
    for (uintptr_t end = function->start; end <= pc; end += length * table->pc_unit) {
        if (!stream_varint(&runs, DIGIT_BITS, &change) || change == 0 ||
            !stream_varint(&runs, DIGIT_BITS, &length)) {
            return -1;
        }
        size += zigzag_decode((uint32_t)change);
    }
    return (int32_t)size;
}
