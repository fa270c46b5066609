#include "code.h"

#include "bytecodes.h"
#include "kit/cache.h"
#include "names.h"

enum {
    LONGEST_SEARCH = 1 << 17, /* twice the largest method */
    MARKED =
        1 << 23, /* the high half of a method's first word, which makes it look like an object */
    /* A byte of a map has a kind, and then a distance from the place of the byte before. */
    MAP_DISTANCE_BITS = 5,
    MAP_FAR = 0, /* its distance is in units of 32 */
    MAP_EXTENSION = 1,
    MAP_BYTECODE = 5,
    MAP_SEND = 7,
};

/* While a method has code, its first slot points to that. Nothing else passes this test. */
static bool is_method(const CogVm *vm, uintptr_t start, const CogCodeHeader *header) {
    return cog_is_integer(header->method_header) && header->size > sizeof *header &&
           cog_slot(vm, cog_object(vm, header->method), 0) == start;
}

bool cog_code_at(const CogVm *vm, uintptr_t start, CogCode *code) {
    CogCodeHeader *header = &code->header;
    if (!cog_is_in_code(vm, start) || !READ(vm->memory, start, header)) {
        return false;
    }
    const bool is_block = header->block.padding == 0;
    code->start = start;
    code->home = start - (is_block ? header->block.home_distance : 0);
    code->block = is_block ? header->block.position : 0;
    code->stack_check = header->stack_check;
    return (!is_block || READ(vm->memory, code->home, header)) && is_method(vm, code->home, header);
}

/* Goes back to a method, and from there forward by sizes. Returns the piece's start, or zero. */
static uintptr_t find_piece(const CogVm *vm, uintptr_t pc, CogCodeHeader *header) {
    if (pc < vm->first_method || pc >= vm->code_end) {
        return 0;
    }
    uintptr_t start = pc - pc % WORD;
    for (; start > vm->first_method && cog_word(vm, start) >> 32 != MARKED; start -= WORD) {
        if (pc - start > LONGEST_SEARCH) {
            return 0;
        }
    }
    while (start <= pc && READ(vm->memory, start, header) && header->size > sizeof *header) {
        if (pc - start < header->size) {
            return start;
        }
        start += (header->size + (size_t)WORD - 1) / WORD * WORD;
    }
    return 0;
}

/* Blocks follow their method's own code. Each starts with its distance from the method. */
static uintptr_t find_block(const CogVm *vm, uintptr_t home, uintptr_t pc) {
    uintptr_t start = pc - pc % WORD;
    for (; start > home; start -= WORD) {
        const uint64_t word = cog_word(vm, start);
        if (word >> 32 == 0 && word >> 16 != 0 && (uint16_t)word == start - home) {
            break;
        }
    }
    return start;
}

bool cog_code_around(const CogVm *vm, uintptr_t pc, CogCode *code) {
    CogCodeHeader header;
    const uintptr_t home = find_piece(vm, pc, &header);
    if (!home || !cog_is_integer(header.method_header)) {
        return false;
    }
    if (!header.block_dispatch) {
        return cog_code_at(vm, home, code);
    }
    return pc - home < header.block_dispatch && cog_code_at(vm, find_block(vm, home, pc), code);
}

/* A method ends with a map, which is read backward. It lists places in the machine code. */
typedef struct Map {
    ByteStream bytes;
    uintptr_t next;
    uintptr_t place;
    unsigned kind;
} Map;

static Map map_of(const CogVm *vm, const CogCode *code) {
    const CogVariables *at = &vm->process->at;
    const uintptr_t entry = code->header.is_full_block ? at->block_entry : at->method_entry;
    return (Map){.bytes = stream_of(vm->memory, (Text){code->home, code->header.size}),
                 .next = code->home + code->header.size - 1,
                 .place = code->home + cog_word(vm, entry)};
}

/* Goes to the next place that stands for a bytecode, which is the end of that one's code. */
static bool map_advance(Map *map) {
    while (map->next > map->place) {
        map->bytes.at = map->next--;
        const uint8_t byte = stream_byte(&map->bytes);
        const uintptr_t distance = byte % (1 << MAP_DISTANCE_BITS);
        if (byte == 0) {
            break;
        }
        map->kind = byte >> MAP_DISTANCE_BITS;
        map->place += map->kind == MAP_FAR         ? distance << MAP_DISTANCE_BITS
                      : map->kind == MAP_EXTENSION ? 0
                                                   : distance;
        if (map->kind >= MAP_BYTECODE) {
            return true;
        }
    }
    return false;
}

/* A return has no place in the map, but its code always ends in the same way. */
static uintptr_t end_of_return(const CogVm *vm, const CogCode *code, uintptr_t from) {
    enum { EPILOGUE = 0x4889ec5d, RET_SIZE = 3 }; /* mov rsp, rbp; pop rbp; and then ret N */
    ByteStream bytes = stream_of(vm->memory, (Text){code->home, code->header.size});
    uint32_t latest = 0;
    bytes.at = from;
    for (uint8_t byte = 0; latest != EPILOGUE && stream_next(&bytes, &byte);) {
        latest = latest << 8 | byte;
    }
    return bytes.at + RET_SIZE;
}

/*
 * After the stack check's, the map's places belong to the mapped bytecodes, one each and in order.
 * All of them are paired, so that a JIT that maps other bytecodes gets no offsets, and not wrong
 * ones. Returns the position of the first mapped bytecode or return whose code ends after `pc`.
 */
static uint32_t find_position(const CogVm *vm, const CogCode *code, uintptr_t pc) {
    CogBytecodes method;
    if (!cog_read_bytecodes(vm, code->header.method, &method)) {
        return 0;
    }
    CogDecoder decoder = cog_decoder(vm, &method, code->block);
    uintptr_t end = code->start + code->stack_check;
    if (!code->stack_check || pc < end) {
        return decoder.position;
    }
    Map map = map_of(vm, code);
    while (map.place < end && map_advance(&map)) {
    }
    bool agrees = map.place == end;
    uint32_t found = 0;
    for (CogInstruction each; agrees && cog_decode(&decoder, &each);) {
        if (each.flags & COG_MAPPED) {
            agrees = map_advance(&map) && (map.kind != MAP_SEND || each.flags & COG_SENDS);
            end = map.place;
        } else if (each.flags & COG_RETURNS && !found) {
            end = end_of_return(vm, code, end);
        }
        found = found || end <= pc ? found : each.position;
    }
    /* What is left of the map must be for the blocks that follow. */
    agrees = agrees &&
             (!map_advance(&map) ||
              (code->header.block_dispatch && find_block(vm, code->home, map.place) > code->start));
    return agrees ? found : 0;
}

static SeamFunction define(const CogVm *vm, const CogCode *code) {
    CogBytecodes method;
    return cog_read_bytecodes(vm, code->header.method, &method)
               ? cog_function(vm, &method, code->block)
               : 0;
}

CogCall cog_code_call(const CogVm *vm, const CogCode *code, uintptr_t pc) {
    const CogCodeHeader *header = &code->header;
    /* A compaction may move a method to where one of its own blocks was. */
    const uint64_t key = KEY(code->start, code->block, header->size, header->method,
                             header->method_header, header->selector);
    const SeamFunction function = CACHED(key, define(vm, code));
    const uint32_t offset = function && pc - code->home < header->size
                                ? CACHED(KEY(key, pc), find_position(vm, code, pc) + 1)
                                : 1;
    return (CogCall){function, offset > 1 ? offset : SEAM_NO_OFFSET};
}

/*
 * The code has no function, because the walker names every frame. Seam's cache could not tell
 * that a method has come back to addresses that other code has had since, so a table does.
 */
void cog_code_load(const CogVm *vm, uintptr_t pc) {
    CogCodeHeader header = {0};
    const uintptr_t piece = find_piece(vm, pc, &header);
    SeamCodeInfo info = {.size = sizeof info,
                         .start = vm->first_trampoline,
                         .length = vm->first_method - vm->first_trampoline,
                         .name = "(trampoline)",
                         .tier = "trampoline",
                         .flags = SEAM_CODE_LATE};
    if (piece) {
        const bool is_cache = !cog_is_integer(header.method_header);
        info.start = piece + sizeof header;
        info.length = header.size - sizeof header;
        info.name = is_cache ? "(inline cache)" : "(compiled method)";
        info.tier = is_cache ? "inline cache" : "method";
    }
    uint32_t *loaded = vm->process->tables->loaded;
    const uint32_t tag = KEY(info.start, info.length, header.method, header.selector) | 1;
    const size_t first = info.start / COG_CODE_GRANULE;
    if (pc - info.start < info.length &&
        (loaded[first % COG_CODE_GRANULES] != tag ||
         loaded[pc / COG_CODE_GRANULE % COG_CODE_GRANULES] != tag) &&
        seam_code_load(&info)) {
        for (size_t i = first; i * COG_CODE_GRANULE < info.start + info.length; i++) {
            loaded[i % COG_CODE_GRANULES] = tag;
        }
    }
}
