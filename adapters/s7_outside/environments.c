#include "environments.h"

#include "kit/cache.h"

enum { LONGEST_NAME = 256, LONGEST_PATH = 1024 };

/* A cell that cannot be read has the type of a free one, which is zero. */
static uint64_t flags_of(const S7Reader *reader, uintptr_t cell) {
    return is_object_address(cell) ? read_word(reader->memory, cell) : 0;
}

bool s7_outside_has_type(const S7Reader *reader, uintptr_t cell, uint8_t type) {
    return (uint8_t)flags_of(reader, cell) == type;
}

static uintptr_t outlet_of(const S7Reader *reader, uintptr_t let) {
    return read_word(reader->memory, let + reader->layout->cell.outlet);
}

/* The outermost let's outlet is null in s7 11, and the empty list in s7 10. */
S7Call s7_outside_find_call(S7Reader *reader, uintptr_t let) {
    const S7Layout *layout = reader->layout;
    for (uintptr_t inner = 0; let; inner = let, let = outlet_of(reader, let)) {
        const uint64_t flags = flags_of(reader, let);
        if (reader->lets_left == 0 || (uint8_t)flags == layout->type.free) {
            return (S7Call){.is_unreadable = true};
        }
        reader->lets_left--;
        if ((uint8_t)flags != layout->type.let) {
            break;
        }
        if (flags & layout->flag.function_let) {
            return (S7Call){.function_let = let, .call_let = inner};
        }
    }
    return (S7Call){0};
}

bool s7_outside_is_comparison(const S7Reader *reader, S7Call call) {
    const uintptr_t slot =
        read_word(reader->memory, reader->scheme + reader->layout->scheme.sort_slot);
    return slot && call.call_let &&
           read_word(reader->memory, call.call_let + reader->layout->cell.slots) == slot;
}

/* Returns false, and gives an empty text, for a cell that is no string. */
static bool copy_string(const S7Reader *reader, uintptr_t cell, char *to, size_t capacity) {
    to[0] = '\0';
    if (s7_outside_has_type(reader, cell, reader->layout->type.string)) {
        const uintptr_t text = read_word(reader->memory, cell + reader->layout->cell.string);
        read_string(reader->memory, text, to, capacity);
    }
    return to[0] != '\0';
}

/* One name stands for all gensyms, as it does in a recorded program. NULL if it is unreadable. */
static const char *name_of(const S7Reader *reader, uintptr_t function_let,
                           char buffer[LONGEST_NAME]) {
    const S7Layout *layout = reader->layout;
    const uintptr_t symbol = read_word(reader->memory, function_let + layout->cell.function);
    if (!s7_outside_has_type(reader, symbol, layout->type.symbol)) {
        return NULL;
    }
    if (flags_of(reader, symbol) & layout->flag.gensym) {
        return "{gensym}";
    }
    const uintptr_t name = read_word(reader->memory, symbol + layout->cell.symbol_name);
    return copy_string(reader, name, buffer, LONGEST_NAME) ? buffer : NULL;
}

/* Returns the definition's line, or zero if s7 does not know its place. */
static uint32_t place_of(const S7Reader *reader, uintptr_t function_let, char file[LONGEST_PATH]) {
    const S7Layout *layout = reader->layout;
    const uintptr_t names = read_word(reader->memory, reader->scheme + layout->scheme.file_names);
    uint32_t line = 0;
    uint32_t number = 0;
    uintptr_t name = 0;
    const bool is_known = flags_of(reader, function_let) & layout->flag.has_file &&
                          READ(reader->memory, function_let + layout->cell.line, &line) &&
                          READ(reader->memory, function_let + layout->cell.file, &number) &&
                          READ_AT(reader->memory, names, number, &name) &&
                          copy_string(reader, name, file, LONGEST_PATH);
    return is_known ? line : 0;
}

/* The let of the outermost function whose text holds this one's. That may be this one. */
static uintptr_t outermost_around(S7Reader *reader, uintptr_t function_let) {
    for (;;) {
        const S7Call outer = s7_outside_find_call(reader, outlet_of(reader, function_let));
        if (!outer.function_let) {
            return function_let;
        }
        function_let = outer.function_let;
    }
}

/*
 * s7 notes an inner function's place only the first time that it makes it. To stay one function, it
 * always gets the file of the function around it, and no line.
 */
SeamFunction s7_outside_function_of(S7Reader *reader, uintptr_t function_let) {
    char buffer[LONGEST_NAME];
    char file[LONGEST_PATH];
    const char *name = name_of(reader, function_let, buffer);
    if (!name) {
        return 0;
    }
    const uintptr_t outermost = outermost_around(reader, function_let);
    const uint32_t line = place_of(reader, outermost, file);
    const bool is_inner = outermost != function_let;
    return define_once(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                           .name = name,
                                           .file = line ? file : NULL,
                                           .line = is_inner ? 0 : line,
                                           .variant = is_inner ? line : 0},
                       0);
}
