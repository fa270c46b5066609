/* The rows of a listing of machine code. */
#include "annotate/listing.h"
#include "symbolize/disassemble.h"

typedef struct Reader {
    Listing *listing;
    const Profile *profile;
    Disassembler *disassembler;
    const Spot *spot; /* the first that no row has yet */
    const Spot *end;
    uint32_t offset;
    bool is_lost; /* since a byte that was no instruction, so rows may start anywhere */
} Reader;

/* Adds a row for the next `size` bytes. A caller's address is inside its call. */
static ListingRow *add_row(Reader *reader, uint32_t size) {
    ListingRow row = {.position = reader->offset + 1, .size = size};
    reader->offset += size;
    for (; reader->spot < reader->end && reader->spot->key.position <= reader->offset;
         reader->spot++) {
        cost_add(&row.self, &reader->spot->self);
        /* A recursive stack can be in several calls of a stretch that is left out. */
        row.total = sum_up_to(row.total, reader->spot->total, reader->listing->total);
    }
    ARRAY_PUSH(&reader->listing->rows, row);
    return ARRAY_LAST(&reader->listing->rows);
}

static void skip_to(Reader *reader, uint32_t offset) {
    if (offset > reader->offset) {
        add_row(reader, offset - reader->offset)->is_left_out = true;
    }
}

/* How many bytes there are before the next sampled instruction, which is a sure start. */
static uint32_t find_sure_start(const Reader *reader, uint32_t size) {
    for (const Spot *spot = reader->spot; spot < reader->end; spot++) {
        const uint32_t distance = spot->key.position - 1 - reader->offset;
        if (distance >= size || spot->self.value > 0) {
            return MIN(distance, size);
        }
    }
    return size;
}

static void add_notes(const Reader *reader, ListingRow *row) {
    const Profile *profile = reader->profile;
    const CodeId code = reader->listing->code;
    const CodeTarget key = {.code = code, .offset = row->position - 1};
    const CodeOrigin *origin = ARRAY_LAST_UP_TO(&profile->code_places, &key, code_offset_compare);
    const CodeTarget *target = ARRAY_LAST_UP_TO(&profile->code_targets, &key, code_offset_compare);
    if (origin && origin->code == code) {
        row->file = origin->file;
        row->line = origin->line;
        row->bytecode = origin->bytecode;
        row->inlined =
            origin->function != profile->codes.items[code].function ? origin->function : 0;
    }
    if (target && code_offset_compare(target, &key, NULL) == 0) {
        row->target = profile_string(profile, target->name);
    }
}

static void add_instruction(Reader *reader, const char *bytes, uint32_t size) {
    enum { LONGEST_INSTRUCTION = 15 };
    Interner *strings = &reader->listing->strings;
    size = MIN(size, LONGEST_INSTRUCTION);
    const uint32_t sure = reader->is_lost ? find_sure_start(reader, size) : size;
    const uint64_t address = reader->profile->codes.items[reader->listing->code].address;
    const MachineInstruction decoded = disassembler_decode(
        reader->disassembler, bytes, sure > 0 ? sure : size, address + reader->offset);
    reader->is_lost = !decoded.mnemonic || (reader->is_lost && sure > 0);
    ListingRow *row = add_row(reader, decoded.size);
    row->opcode = decoded.mnemonic ? interner_format(strings, "%s", decoded.mnemonic) : "db";
    row->operands = decoded.mnemonic ? interner_format(strings, "%s", decoded.operands)
                                     : interner_format(strings, "0x%02x", (uint8_t)bytes[0]);
    add_notes(reader, row);
}

void listing_disassemble(Listing *listing, const Profile *profile) {
    Reader reader = {.listing = listing,
                     .profile = profile,
                     .disassembler = disassembler_open(profile->recording.machine),
                     .spot = listing->spots,
                     .end = listing->spots + listing->spot_count};
    const CodeExcerpt before = {.code = listing->code - 1, .offset = UINT32_MAX};
    for (size_t i = ARRAY_COUNT_UP_TO(&profile->code_excerpts, &before, code_offset_compare);
         reader.disassembler && i < profile->code_excerpts.count &&
         profile->code_excerpts.items[i].code == listing->code;
         i++) {
        const CodeExcerpt *excerpt = &profile->code_excerpts.items[i];
        skip_to(&reader, excerpt->offset);
        for (uint32_t done = 0; done < excerpt->size; done = reader.offset - excerpt->offset) {
            add_instruction(&reader, profile->machine_code.items + excerpt->start + done,
                            excerpt->size - done);
        }
    }
    skip_to(&reader, profile->codes.items[listing->code].size);
    disassembler_close(reader.disassembler);
}
