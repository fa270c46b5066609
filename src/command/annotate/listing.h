/* One function's lines, its bytecode, or one piece of its machine code, with their costs. */
#pragma once

#include "analysis/hot_spots.h"

/* What is unknown is zero or NULL. */
typedef struct ListingRow {
    uint32_t position; /* as in SpotKey */
    uint32_t size;     /* of machine code */
    bool is_left_out;  /* it stands for machine code that the profile does not hold */
    StringId file;
    uint32_t line;
    FunctionId inlined; /* the function that it was compiled from, if it is not the code's own */
    uint32_t bytecode;  /* the offset plus one */
    const char *opcode;
    const char *operands;
    const char *target;
    Cost self;
    int64_t total;
} ListingRow;

typedef struct Listing {
    Level level;
    FunctionId function;
    CodeId code;
    const Spot *spots; /* borrowed */
    size_t spot_count;
    Cost self;
    int64_t total;    /* of the function, in all its listings */
    int64_t heaviest; /* the largest total of a spot */
    /* After listing_fill. */
    ARRAY(ListingRow) rows;
    Interner strings;
} Listing;

typedef ARRAY(Listing) Listings;

/* The dearest first. The caller frees the array. */
Listings listings_group(const Selection *selection, const Spots *spots, Level level);

void listing_fill(Listing *listing, const Profile *profile);
void listing_clear(Listing *listing);

/* The part of listing_fill that is for LEVEL_ASM. */
void listing_disassemble(Listing *listing, const Profile *profile);
