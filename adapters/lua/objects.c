#include "objects.h"

#include "kit/cache.h"

/* ---- Strings ---- */

typedef struct String {
    Text text;
    uint32_t hash;
    bool is_short;
} String;

static String read_lua_string(const LuaVm *vm, uintptr_t address) {
    const LuaLayout *layout = vm->layout;
    uint8_t bytes[STRING_TEXT];
    if (!is_object_address(address) || !READ(vm->memory, address, &bytes) ||
        (bytes[OBJECT_TYPE] & ~TAG_VARIANT) != TYPE_STRING) {
        return (String){0};
    }
    String string = {.text = {address + STRING_TEXT, word_at(bytes, STRING_LENGTH)},
                     .hash = int_at(bytes, STRING_HASH),
                     .is_short = bytes[OBJECT_TYPE] == TYPE_STRING};
    if (string.is_short && layout->string_short_length) {
        string.text.length = bytes[layout->string_short_length];
    } else if (!string.is_short && layout->has_indirect_strings) {
        string.text.start = read_word(vm->memory, string.text.start);
    }
    return string;
}

Text lua_string_text(const LuaVm *vm, uintptr_t address) {
    return read_lua_string(vm, address).text;
}

size_t lua_string_copy(const LuaVm *vm, uintptr_t address, char *to, size_t capacity) {
    return text_copy(vm->memory, lua_string_text(vm, address), to, capacity);
}

uint64_t lua_string_key(const LuaVm *vm, uintptr_t address) {
    enum { KEYED_END = 4096 }; /* this runs at each sample, so a long text's middle is left out */
    enum { LONGEST_HASHED = 31 }; /* before 5.4, the hash of a longer one leaves bytes out */
    const String string = read_lua_string(vm, address);
    const size_t length = string.text.length;
    const uint64_t key = KEY(length);
    if (string.is_short && length <= LONGEST_HASHED) {
        return seam_key_add(key, string.hash);
    }
    const uintptr_t text = string.text.start;
    const size_t head = length < KEYED_END ? length : KEYED_END;
    const size_t tail = length - head < KEYED_END ? length - head : KEYED_END;
    return text_key(vm->memory, text_key(vm->memory, key, (Text){text, head}),
                    (Text){text + length - tail, tail});
}

/* ---- Threads ---- */

/* 5.1 moves its array of calls as it grows, and only then corrects the innermost. */
static bool has_call_in_array(const LuaLayout *layout, const LuaThread *thread) {
    enum { MOST_CALLS = 1 << 16 }; /* twice LUAI_MAXCALLS fits */
    const uintptr_t distance = thread->call - thread->calls;
    return distance % layout->call_size == 0 && distance / layout->call_size < MOST_CALLS;
}

bool lua_thread_read(const LuaVm *vm, uintptr_t address, LuaThread *thread) {
    const LuaLayout *layout = vm->layout;
    uint8_t bytes[THREAD_HEAD];
    if (!is_object_address(address) || !READ(vm->memory, address, &bytes) ||
        bytes[OBJECT_TYPE] != TYPE_THREAD) {
        return false;
    }
    *thread = thread_decode(layout, bytes);
    thread->is_runnable = bytes[layout->thread_status] == THREAD_RUNNABLE;
    if (!is_object_address(thread->global) ||
        (layout->thread_calls && !has_call_in_array(layout, thread))) {
        return false;
    }
    const uintptr_t field = thread->global + layout->global_main_thread;
    const uintptr_t main_thread =
        layout->has_main_thread_here ? field : read_word(vm->memory, field);
    thread->is_main = main_thread == address;
    return thread->is_main ||
           (is_object_address(main_thread) &&
            read_word(vm->memory, main_thread + layout->thread_global) == thread->global);
}

/* ---- Functions ---- */

LuaArray lua_proto_array(const LuaVm *vm, const LuaProto *proto, LuaArrayField field) {
    LuaArray array;
    return READ(vm->memory, proto->address + field.items, &array.items) &&
                   READ(vm->memory, proto->address + field.count, &array.count)
               ? array
               : (LuaArray){0};
}

LuaValue lua_proto_constant(const LuaVm *vm, const LuaProto *proto, uint32_t index) {
    const LuaArray constants = lua_proto_array(vm, proto, vm->layout->constants);
    LuaValue value;
    return READ_ITEM(vm, constants, index, &value) ? value : (LuaValue){0};
}

uintptr_t lua_proto_upvalue(const LuaVm *vm, const LuaProto *proto, uint32_t index) {
    const LuaArray upvalues = lua_proto_array(vm, proto, vm->layout->upvalues);
    return index < upvalues.count
               ? read_word(vm->memory, upvalues.items + (size_t)index * vm->layout->upvalue_size)
               : 0;
}

/* The last mark at or before `offset`. Before the first, lines count from the definition's. */
static bool find_line_mark(const LuaVm *vm, const LuaProto *proto, uint32_t offset,
                           LuaLineMark *found) {
    const LuaArray marks = lua_proto_array(vm, proto, vm->layout->line_marks);
    *found = (LuaLineMark){.offset = UINT32_MAX, .line = proto->line};
    for (uint32_t low = 0, high = marks.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        LuaLineMark mark;
        if (!READ_ITEM(vm, marks, middle, &mark)) {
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

uint32_t lua_proto_line(const LuaVm *vm, const LuaProto *proto, uint32_t offset) {
    const LuaArray lines = lua_proto_array(vm, proto, vm->layout->lines);
    int8_t deltas[2 * LINE_MARK_SPACING];
    LuaLineMark mark;
    if (!vm->layout->line_marks.items) {
        return READ_ITEM(vm, lines, offset, &mark.line) ? mark.line : 0;
    }
    if (offset >= lines.count || !find_line_mark(vm, proto, offset, &mark)) {
        return 0;
    }
    const uint32_t first = mark.offset + 1;
    const uint32_t count = offset + 1 - first;
    if (count > sizeof deltas ||
        !vm->memory->read(vm->memory, lines.items + first, deltas, count)) {
        return 0;
    }
    uint32_t line = mark.line;
    for (uint32_t i = 0; i < count; i++) {
        line += (uint32_t)deltas[i];
    }
    return line;
}
