/* Disassembly, and which instruction each stack was running. */
#include <inttypes.h>

#include "annotate/annotate.h"
#include "base/memory.h"
#include "page/parts.h"

static bool has_instructions(const Listing *listing) {
    ARRAY_EACH(row, &listing->rows) {
        if (row->opcode) {
            return true;
        }
    }
    return false;
}

static void put_code(Packet *packet, const Selection *selection, const Listing *listing) {
    const Code *code = &selection->profile->codes.items[listing->code];
    Listing own = *listing;
    own.function = code->function;
    OWNED_STRING description = annotate_describe_code(selection, &own);
    OWNED_STRING key = memory_format("%u", listing->code);
    json_open_map(packet->json, key);
    json_integer(packet->json, "function", code->function);
    put_named(packet, "description", description);
    OWNED_STRING address = memory_format("0x%" PRIx64, code->address);
    json_string(packet->json, "address", address);
    PUT_NUMBERS(packet, "size", &listing->rows, row->size);
    PUT_NUMBERS(packet, "file", &listing->rows, row->file);
    PUT_NUMBERS(packet, "line", &listing->rows, row->line);
    PUT_NUMBERS(packet, "inlined", &listing->rows, row->inlined);
    PUT_NUMBERS(packet, "bytecode", &listing->rows, row->bytecode);
    PUT_NAMES(packet, "opcode", &listing->rows, row->opcode ? row->opcode : "");
    PUT_NAMES(packet, "operands", &listing->rows, row->operands ? row->operands : "");
    PUT_NAMES(packet, "target", &listing->rows, row->target ? row->target : "");
    yajl_gen_map_close(packet->json);
}

void put_machine_code(Packet *packet, const Selection *everything) {
    SpotHits hits = {0};
    Spots spots = spots_trace(everything, LEVEL_ASM, &hits);
    Listings listings = listings_group(everything, &spots, LEVEL_ASM);
    bool *is_written = memory_allocate(everything->profile->codes.count, sizeof *is_written);
    json_open_map(packet->json, "codes");
    ARRAY_EACH(listing, &listings) {
        if (listing->self.value > 0 && !is_written[listing->code]) {
            is_written[listing->code] = true;
            listing_fill(listing, everything->profile);
            if (has_instructions(listing)) {
                put_code(packet, everything, listing);
            }
            listing_clear(listing);
        }
    }
    yajl_gen_map_close(packet->json);
    json_open_map(packet->json, "hits");
    PUT_STEPS(packet, "stack", &hits, row->stack);
    PUT_NUMBERS(packet, "function", &hits, row->key.function);
    PUT_NUMBERS(packet, "code", &hits, row->key.whole);
    PUT_NUMBERS(packet, "offset", &hits, row->key.position - 1);
    yajl_gen_map_close(packet->json);
    free(is_written);
    ARRAY_FREE(&listings);
    ARRAY_FREE(&spots);
    ARRAY_FREE(&hits);
}
