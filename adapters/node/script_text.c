#include "script_text.h"

#include <string.h>

#include "kit/cache.h"

enum { PATH_CAPACITY = 1024, LONGEST_SENT = 1 << 20, LARGEST_READ_FILE = 16 << 20 };

/* What is known of a text. The first is set in all, so that none is zero. */
enum { IS_KNOWN = 1, IS_IN_FILE = 2, IS_SENT = 4, HAS_MAP = 8 };

static int hex_digit(char letter) {
    return letter <= '9' ? letter - '0' : (letter | ('a' - 'A')) - 'a' + 10;
}

/* An ES module goes by its URL. */
static void turn_url_into_path(char *file) {
    static const char scheme[] = "file://";
    if (strncmp(file, "file:///", sizeof scheme) != 0) {
        return;
    }
    char *to = file;
    for (const char *from = file + strlen(scheme); *from && *from != '?' && *from != '#'; from++) {
        if (*from == '%' && strspn(from + 1, "0123456789abcdefABCDEF") >= 2) {
            *to++ = (char)(hex_digit(from[1]) << 4 | hex_digit(from[2]));
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
}

static void copy_name(const Vm *vm, const V8Script *script, char *file, size_t capacity) {
    node_string_copy(vm, node_field(vm, script->object, SCRIPT_NAME), file, capacity);
    turn_url_into_path(file);
}

/* Negative if it has no file. */
__attribute__((noinline)) static int64_t size_of_file(const Vm *vm, const V8Script *script) {
    char path[PATH_CAPACITY];
    copy_name(vm, script, path, sizeof path);
    return path[0] == '/' ? seam_file_size(path) : -1;
}

static V8Characters whole_text(const Vm *vm, const V8Script *script) {
    const Tagged text = node_field(vm, script->object, SCRIPT_SOURCE);
    const V8Characters run = node_string_characters(vm, text, 0);
    return run.count == node_string_length(vm, text) ? run : (V8Characters){0};
}

/* Where the line starts that has the character before `end`. */
static uint32_t find_line_start(const Vm *vm, V8Characters text, uint32_t end) {
    enum { PIECE_LENGTH = 256 };
    for (uint32_t count = 0; end > 0; end -= count) {
        union {
            uint8_t narrow[PIECE_LENGTH];
            uint16_t wide[PIECE_LENGTH];
        } piece;
        count = end < PIECE_LENGTH ? end : PIECE_LENGTH;
        if (!vm->memory->read(vm->memory, text.address + (size_t)(end - count) * text.width, &piece,
                              (size_t)count * text.width)) {
            return 0;
        }
        for (uint32_t i = count; i > 0; i--) {
            if ((text.width == 1 ? piece.narrow[i - 1] : piece.wide[i - 1]) == '\n') {
                return end - count + i;
            }
        }
    }
    return 0;
}

static bool has_at(const Vm *vm, V8Characters text, uint32_t at, const char *letters) {
    for (uint16_t unit = 0; *letters; letters++, at++) {
        if (at >= text.count ||
            !vm->memory->read(vm->memory, text.address + (size_t)at * text.width, &unit,
                              text.width) ||
            unit != (uint8_t)*letters) {
            return false;
        }
    }
    return true;
}

/* Other comments may follow it, or the end of a wrapper. */
static bool names_map(const Vm *vm, V8Characters text) {
    enum { LAST_LINES = 5 };
    for (uint32_t i = 0, end = text.count + 1; i < LAST_LINES && end > 0; i++) {
        end = find_line_start(vm, text, end - 1);
        if (has_at(vm, text, end, "//# sourceMappingURL=")) {
            return true;
        }
    }
    return false;
}

/* A file of the text's length is taken to be it. One that is longer may be, in UTF-8. */
static uint32_t examine(const Vm *vm, const V8Script *script) {
    const V8Characters text = whole_text(vm, script);
    const int64_t size = size_of_file(vm, script);
    if (text.count == 0 || node_script_line_offset(vm, script) != 0) {
        return IS_KNOWN | (size >= 0 ? IS_IN_FILE : 0);
    }
    const uint32_t place = size == text.count           ? IS_IN_FILE
                           : text.count <= LONGEST_SENT ? IS_SENT
                           : size > text.count          ? IS_IN_FILE
                                                        : 0;
    if ((place == IS_SENT || (place && size <= LARGEST_READ_FILE)) && names_map(vm, text)) {
        return IS_KNOWN | place | HAS_MAP;
    }
    return IS_KNOWN | place | (size > text.count ? IS_IN_FILE : 0); /* for if it cannot be sent */
}

static uint32_t describe_text(const Vm *vm, const V8Script *script) {
    return CACHED(KEY(script->key, IS_KNOWN), examine(vm, script));
}

bool node_script_has_map(const Vm *vm, const V8Script *script) {
    return describe_text(vm, script) & HAS_MAP;
}

static SeamSource send_text(const Vm *vm, const V8Script *script) {
    const V8Characters text = whole_text(vm, script);
    return seam_source_define_units((const void *)text.address, text.count, text.width);
}

SeamSource node_script_describe(const Vm *vm, const V8Script *script, char *file, size_t capacity) {
    const uint32_t known = describe_text(vm, script);
    copy_name(vm, script, file, capacity);
    if (!file[0]) {
        stpcpy(file, "(eval)");
    }
    const SeamSource source =
        known & IS_SENT ? CACHED(KEY(script->key, IS_SENT), send_text(vm, script)) : 0;
    return source || known & IS_IN_FILE ? source : SEAM_NO_SOURCE;
}
