#include "annotate/listing.h"

#include "analysis/lines.h"
#include "base/memory.h"

static int compare_listings(const void *left, const void *right, void *context) {
    const Listing *a = left;
    const Listing *b = right;
    const int order =
        flat_compare_costs(SORT_SELF, a->self.value, a->heaviest, b->self.value, b->heaviest);
    return order ? order : spot_compare(a->spots, b->spots, context);
}

/* By FunctionId; the whole for one whose frames fold away. The caller frees the result. */
static int64_t *find_totals(const Selection *selection) {
    const size_t count = selection->profile->functions.count;
    int64_t *totals = memory_allocate(count, sizeof *totals);
    for (FunctionId id = 0; id < count; id++) {
        totals[id] = selection->total.value;
    }
    Flat flat = flat_compute(selection, SORT_SELF);
    ARRAY_EACH(cost, &flat)
        totals[cost->function] = cost->total.value;
    ARRAY_FREE(&flat);
    return totals;
}

Listings listings_group(const Selection *selection, const Spots *spots, Level level) {
    Listings listings = {0};
    int64_t *totals = find_totals(selection);
    ARRAY_EACH(spot, spots) {
        const CodeId code = level == LEVEL_ASM ? spot->key.whole : 0;
        if (listings.count == 0 || ARRAY_LAST(&listings)->function != spot->key.function ||
            ARRAY_LAST(&listings)->code != code) {
            ARRAY_PUSH(&listings, (Listing){level, spot->key.function, code, .spots = spot,
                                            .total = totals[spot->key.function]});
        }
        Listing *listing = ARRAY_LAST(&listings);
        listing->spot_count++;
        listing->total = MAX(listing->total, spot->total);
        listing->heaviest = MAX(listing->heaviest, spot->total);
        cost_add(&listing->self, &spot->self);
    }
    ARRAY_SORT(&listings, compare_listings, NULL);
    free(totals);
    return listings;
}

static ListingRow row_of_spot(const Spot *spot) {
    const bool is_placed = spot->key.position != 0;
    return (ListingRow){.position = spot->key.position,
                        .file = is_placed ? spot->file : 0,
                        .line = is_placed ? spot->line : 0,
                        .self = spot->self,
                        .total = spot->total};
}

/* ---- Source ---- */

/* Adds the lines that the profile holds, after `after` and up to `last`. */
static void add_plain_lines(Listing *listing, const Profile *profile, StringId file, uint32_t after,
                            uint32_t last) {
    const SourceLine key = {.file = file, .line = after};
    for (size_t i = ARRAY_COUNT_UP_TO(&profile->source, &key, source_line_compare);
         i < profile->source.count; i++) {
        const SourceLine *line = &profile->source.items[i];
        if (line->file != file || line->line > last) {
            break;
        }
        ARRAY_PUSH(&listing->rows,
                   (ListingRow){.position = line->line, .file = file, .line = line->line});
    }
}

/* Adds the spots of one file from `spot` on, among its other lines. Returns the next file's. */
static const Spot *add_file(Listing *listing, const Profile *profile, const Spot *spot) {
    enum { CONTEXT_LINES = 2 }; /* where its bounds are unknown, and up to a blank line */
    const Function *function = &profile->functions.items[listing->function];
    const Spot *end = listing->spots + listing->spot_count;
    const StringId file = spot->key.whole;
    const bool has_start = file == function->file && function->line && function->line <= spot->line;
    uint32_t done = spot->line > CONTEXT_LINES ? spot->line - CONTEXT_LINES - 1 : 0;
    done = has_start ? function->line - 1 : done;
    for (; spot < end && spot->key.whole == file && spot->line; spot++) {
        add_plain_lines(listing, profile, file, done, spot->line - 1);
        ARRAY_PUSH(&listing->rows, row_of_spot(spot));
        done = spot->line;
    }
    uint32_t last = done;
    for (const char *text = NULL; last < done + CONTEXT_LINES &&
                                  (text = profile_source(profile, file, last + 1)) && text[0];) {
        last++;
    }
    add_plain_lines(listing, profile, file, done,
                    has_start && function->last_line ? function->last_line : last);
    return spot;
}

/* ---- Bytecode ---- */

static ListingRow row_of_instruction(const Profile *profile, const Instruction *instruction,
                                     ListingRow row) {
    row.position = instruction->offset + 1;
    if (instruction->line) {
        row.file = profile->functions.items[instruction->function].file;
        row.line = instruction->line;
    }
    row.opcode = profile_string(profile, instruction->opcode);
    row.operands = profile_string(profile, instruction->operands);
    return row;
}

/* Merges the spots from `spot` on with the function's instructions. Either may lack some. */
static void add_bytecode(Listing *listing, const Profile *profile, const Spot *spot) {
    const Spot *end = listing->spots + listing->spot_count;
    const Instruction before = {.function = listing->function - 1, .offset = UINT32_MAX};
    for (size_t i = ARRAY_COUNT_UP_TO(&profile->instructions, &before, instruction_compare);
         i < profile->instructions.count &&
         profile->instructions.items[i].function == listing->function;
         i++) {
        const Instruction *instruction = &profile->instructions.items[i];
        for (; spot < end && spot->key.position - 1 < instruction->offset; spot++) {
            ARRAY_PUSH(&listing->rows, row_of_spot(spot));
        }
        const bool is_sampled = spot < end && spot->key.position - 1 == instruction->offset;
        const ListingRow row = is_sampled ? row_of_spot(spot++) : (ListingRow){0};
        ARRAY_PUSH(&listing->rows, row_of_instruction(profile, instruction, row));
    }
    for (; spot < end; spot++) {
        ARRAY_PUSH(&listing->rows, row_of_spot(spot));
    }
}

void listing_fill(Listing *listing, const Profile *profile) {
    if (listing->level == LEVEL_ASM) {
        listing_disassemble(listing, profile);
        return;
    }
    const bool has_unplaced = listing->spots[0].key.position == 0;
    const Spot *spot = listing->spots + has_unplaced;
    if (listing->level == LEVEL_BYTECODE) {
        add_bytecode(listing, profile, spot);
    }
    while (listing->level == LEVEL_SOURCE && spot < listing->spots + listing->spot_count) {
        spot = add_file(listing, profile, spot);
    }
    if (has_unplaced) {
        ARRAY_PUSH(&listing->rows, row_of_spot(listing->spots));
    }
}

void listing_clear(Listing *listing) {
    ARRAY_FREE(&listing->rows);
    interner_free(&listing->strings);
}
