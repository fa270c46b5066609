#include "scripts.h"

#include "kit/cache.h"
#include "script_text.h"

enum { SCRIPT_ID = 64, DEBUG_INFO_SCRIPT = 24 };

/* V8 finds a script's line ends only for a stack trace. We remember the line of each block. */
enum { BLOCK_LENGTH = 4096 };

/* Keep a script's entries in seam_remember apart. */
enum { KEY_OF_BLOCK = 1, KEY_OF_POSITION };

bool node_script_open(const Vm *vm, Tagged object, V8Script *script) {
    int type = node_type(vm, object);
    if (type == vm->process->build.debug_info_type) { /* under a debugger, or coverage */
        object = node_field(vm, object, DEBUG_INFO_SCRIPT);
        type = node_type(vm, object);
    }
    /* Ids are one isolate's, and another may come to lie where that one lay. */
    const uint64_t key = KEY(object, node_field(vm, object, SCRIPT_ID));
    *script = (V8Script){
        object, seam_key_add(key, node_string_length(vm, node_field(vm, object, SCRIPT_SOURCE)))};
    return type == vm->process->build.script_type;
}

static uint64_t key_of(const V8Script *script, uint64_t kind, uint32_t number) {
    return seam_key_add(script->key, kind << 32 | number);
}

/* The line at `to`, given that at `from`. Zero if the text between cannot be read. */
static uint32_t advance_line(const Vm *vm, Tagged text, uint32_t from, uint32_t to, uint32_t line) {
    enum { PIECE_LENGTH = 512 };
    while (from < to && line) {
        union {
            uint8_t narrow[PIECE_LENGTH];
            uint16_t wide[PIECE_LENGTH];
        } piece = {.wide = {0}};
        const V8Characters run = node_string_characters(vm, text, from);
        uint32_t count = to - from < PIECE_LENGTH ? to - from : PIECE_LENGTH;
        count = run.count < count ? run.count : count;
        if (count == 0 ||
            !vm->memory->read(vm->memory, run.address, &piece, (size_t)count * run.width)) {
            return 0;
        }
        /* A loop of constant length is one that compilers vectorize. */
        for (size_t i = 0; run.width == 1 && i < PIECE_LENGTH; i++) {
            line += piece.narrow[i] == '\n';
        }
        for (size_t i = 0; run.width == 2 && i < PIECE_LENGTH; i++) {
            line += piece.wide[i] == '\n';
        }
        from += count;
    }
    return line;
}

static uint32_t count_lines(const Vm *vm, const V8Script *script, uint32_t position) {
    const Tagged text = node_field(vm, script->object, SCRIPT_SOURCE);
    if (position > node_string_length(vm, text)) {
        return 0;
    }
    uint32_t block = position / BLOCK_LENGTH;
    uint32_t line = 0;
    while (block > 0 && !(line = seam_recall(key_of(script, KEY_OF_BLOCK, block)))) {
        block--;
    }
    for (line = line ? line : 1; block < position / BLOCK_LENGTH && line; block++) {
        line = advance_line(vm, text, block * BLOCK_LENGTH, (block + 1) * BLOCK_LENGTH, line);
        seam_remember(key_of(script, KEY_OF_BLOCK, block + 1), line);
    }
    return advance_line(vm, text, block * BLOCK_LENGTH, position, line);
}

static uint32_t find_line(const Vm *vm, const V8Script *script, uint32_t position) {
    if (node_script_has_map(vm, script)) {
        return SEAM_TEXT_POSITION(position);
    }
    const uint32_t line = count_lines(vm, script, position);
    const int64_t shifted = (int64_t)line + node_script_line_offset(vm, script);
    return line == 0 ? 0 : shifted > 0 ? shifted : 1;
}

uint32_t node_script_line(const Vm *vm, const V8Script *script, uint32_t position) {
    return CACHED(key_of(script, KEY_OF_POSITION, position), find_line(vm, script, position));
}
