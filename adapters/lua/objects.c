#include "objects.h"

#include "kit/cache.h"

bool lua_thread_read(const SeamMemory *memory, uintptr_t address, LuaThread *thread,
                     bool *is_main) {
    uintptr_t main_thread = 0;
    uintptr_t global = 0;
    if (!is_object_address(address) || !READ(memory, address, thread) ||
        thread->type != TYPE_THREAD || !is_object_address(thread->global) ||
        !READ(memory, thread->global + GLOBAL_MAIN_THREAD, &main_thread)) {
        return false;
    }
    *is_main = main_thread == address;
    return *is_main || (READ(memory, main_thread + offsetof(LuaThread, global), &global) &&
                        global == thread->global);
}

/* The last mark at or before `offset`. Before the first, lines count from the definition's. */
static bool find_line_mark(const SeamMemory *memory, const LuaProto *proto, uint32_t offset,
                           LuaLineMark *found) {
    *found = (LuaLineMark){.offset = UINT32_MAX, .line = proto->line};
    for (uint32_t low = 0, high = proto->line_mark_count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        LuaLineMark mark;
        if (!READ_AT(memory, proto->line_marks, middle, &mark)) {
            return false;
        }
        if (mark.offset <= offset) {
            *found = mark;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return true;
}

uint32_t lua_proto_line(const SeamMemory *memory, const LuaProto *proto, uint32_t offset) {
    int8_t deltas[2 * LINE_MARK_SPACING];
    LuaLineMark mark;
    if (offset >= proto->line_delta_count || !find_line_mark(memory, proto, offset, &mark)) {
        return 0;
    }
    const uint32_t first = mark.offset + 1;
    const uint32_t count = offset + 1 - first;
    if (count > sizeof deltas || !memory->read(memory, proto->line_deltas + first, deltas, count)) {
        return 0;
    }
    uint32_t line = mark.line;
    for (uint32_t i = 0; i < count; i++) {
        line += (uint32_t)deltas[i];
    }
    return line;
}

static bool string_read(const SeamMemory *memory, uintptr_t address, LuaString *string,
                        size_t *length) {
    if (!is_object_address(address) || !READ(memory, address, string)) {
        return false;
    }
    *length = string->type == TYPE_SHORT_STRING ? string->short_length : string->long_length;
    return string->type == TYPE_SHORT_STRING || string->type == TYPE_LONG_STRING;
}

Text lua_string_text(const SeamMemory *memory, uintptr_t address) {
    LuaString string;
    size_t length = 0;
    return string_read(memory, address, &string, &length) ? (Text){address + sizeof string, length}
                                                          : (Text){0};
}

size_t lua_string_copy(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity) {
    return text_copy(memory, lua_string_text(memory, address), to, capacity);
}

uint64_t lua_string_key(const SeamMemory *memory, uintptr_t address) {
    enum { KEYED_END = 4096 }; /* this runs at each sample, so a long text's middle is left out */
    LuaString string;
    size_t length = 0;
    if (!string_read(memory, address, &string, &length)) {
        return 0;
    }
    const uint64_t key = KEY(length);
    if (string.type == TYPE_SHORT_STRING) {
        return seam_key_add(key, string.hash);
    }
    const uintptr_t text = address + sizeof string;
    const size_t head = length < KEYED_END ? length : KEYED_END;
    const size_t tail = length - head < KEYED_END ? length - head : KEYED_END;
    return text_key(memory, text_key(memory, key, (Text){text, head}),
                    (Text){text + length - tail, tail});
}
