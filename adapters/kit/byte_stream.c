#include "byte_stream.h"

bool stream_refill(ByteStream *stream) {
    const uintptr_t start = stream->at - stream->at % BYTE_STREAM_BUFFER;
    const bool is_read = READ(stream->memory, start, &stream->bytes);
    stream->buffered = start;
    stream->end = is_read ? stream->end : 0;
    return is_read;
}

bool stream_skip_past(ByteStream *stream, uint8_t wanted) {
    for (uint8_t byte = 0; stream_next(stream, &byte);) {
        if (byte == wanted) {
            return true;
        }
    }
    return false;
}

uint32_t stream_big_endian(ByteStream *stream, unsigned size) {
    uint32_t value = 0;
    for (unsigned i = 0; i < size; i++) {
        value = value << 8 | stream_byte(stream);
    }
    return value;
}

uint32_t stream_little_endian(ByteStream *stream, unsigned size) {
    uint32_t value = 0;
    for (unsigned i = 0; i < size && i < sizeof value; i++) {
        value |= (uint32_t)stream_byte(stream) << 8 * i;
    }
    return value;
}

bool stream_varint(ByteStream *stream, unsigned digit_bits, uint64_t *number) {
    const unsigned has_more = 1U << digit_bits;
    uint8_t byte = has_more;
    *number = 0;
    for (unsigned shift = 0; byte & has_more; shift += digit_bits) {
        if (shift >= 64 || !stream_next(stream, &byte)) {
            return false;
        }
        *number |= (uint64_t)(byte % has_more) << shift;
    }
    return true;
}
