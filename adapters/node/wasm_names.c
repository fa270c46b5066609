#include "wasm_names.h"

#include "kit/byte_stream.h"

enum { HEADER_SIZE = 8, CUSTOM_SECTION = 0, EXPORT_SECTION = 7, FUNCTION_EXPORT = 0 };
enum { MODULE_NAME = 0, FUNCTION_NAMES = 1 }; /* parts of the name section */

static uint64_t take_number(ByteStream *stream) {
    enum { DIGIT_BITS = 7 };
    uint64_t number = 0;
    if (!stream_varint(stream, DIGIT_BITS, &number)) {
        stream->at = stream->end;
    }
    return number;
}

/* Strings, sections and their parts all start with their length. */
static Text take_text(ByteStream *stream) {
    const uint64_t length = take_number(stream);
    const bool fits = stream->at <= stream->end && length <= stream->end - stream->at;
    const Text text = {stream->at, fits ? length : 0};
    stream->at = fits ? stream->at + length : stream->end;
    return text;
}

/* The next section, or part of one, that has this id. Its start is zero if there is none. */
static Text take_section(ByteStream *stream, uint8_t wanted) {
    for (uint8_t id = 0; stream_next(stream, &id);) {
        const Text section = take_text(stream);
        if (id == wanted) {
            return section;
        }
    }
    return (Text){0};
}

static ByteStream sections_of(const SeamMemory *memory, Text module) {
    ByteStream sections = stream_of(memory, module);
    sections.at += HEADER_SIZE;
    return sections;
}

static ByteStream find_names(const SeamMemory *memory, Text module, uint8_t part) {
    ByteStream sections = sections_of(memory, module);
    for (Text section; (section = take_section(&sections, CUSTOM_SECTION)).start;) {
        ByteStream parts = stream_of(memory, section);
        char title[sizeof "name"];
        if (text_copy(memory, take_text(&parts), title, sizeof title) == strlen("name") &&
            strcmp(title, "name") == 0) {
            return stream_of(memory, take_section(&parts, part));
        }
    }
    return stream_of(memory, (Text){0});
}

static Text find_own_name(const SeamMemory *memory, Text module, uint32_t index) {
    ByteStream names = find_names(memory, module, FUNCTION_NAMES);
    for (take_number(&names); names.at < names.end;) {
        const bool is_it = take_number(&names) == index;
        const Text name = take_text(&names);
        if (is_it) {
            return name;
        }
    }
    return (Text){0};
}

static Text find_exported_name(const SeamMemory *memory, Text module, uint32_t index) {
    ByteStream sections = sections_of(memory, module);
    ByteStream exports = stream_of(memory, take_section(&sections, EXPORT_SECTION));
    for (take_number(&exports); exports.at < exports.end;) {
        const Text name = take_text(&exports);
        const bool is_function = stream_byte(&exports) == FUNCTION_EXPORT;
        if (take_number(&exports) == index && is_function) {
            return name;
        }
    }
    return (Text){0};
}

static bool add_text(StringBuffer *buffer, const SeamMemory *memory, Text text) {
    char *end = buffer->letters + buffer->length;
    const size_t length = text_copy(memory, text, end, sizeof buffer->letters - buffer->length);
    buffer->length += strlen(end);
    return length > 0;
}

void node_wasm_name_function(const SeamMemory *memory, Text module, uint32_t index,
                             StringBuffer *name) {
    if (!add_text(name, memory, find_own_name(memory, module, index)) &&
        !add_text(name, memory, find_exported_name(memory, module, index))) {
        buffer_add(name, "wasm-function[");
        buffer_add_integer(name, index);
        buffer_add(name, "]");
    }
}

void node_wasm_name_module(const SeamMemory *memory, Text module, StringBuffer *name) {
    ByteStream own = find_names(memory, module, MODULE_NAME);
    buffer_add(name, "wasm://");
    if (!add_text(name, memory, take_text(&own))) {
        buffer_add_integer(name, (int64_t)module.length);
        buffer_add(name, "-bytes");
    }
}
