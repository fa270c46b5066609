/* Reads a VM's tables and bytecode byte by byte, with few reads of its memory. */
#pragma once

#include "memory.h"

enum { BYTE_STREAM_BUFFER = 64 }; /* it divides a page, so reading ahead cannot fault */

typedef struct ByteStream {
    const SeamMemory *memory;
    uintptr_t at; /* the next byte's address, which may be changed */
    uintptr_t end;
    uintptr_t buffered; /* the address of `bytes` */
    uint8_t bytes[BYTE_STREAM_BUFFER];
} ByteStream;

static inline ByteStream stream_of(const SeamMemory *memory, Text text) {
    return (ByteStream){.memory = memory, .at = text.start, .end = text.start + text.length};
}

/* For a table that marks its own end. */
static inline ByteStream stream_from(const SeamMemory *memory, uintptr_t start) {
    return stream_of(memory, (Text){start, start ? INTPTR_MAX - start : 0});
}

bool stream_refill(ByteStream *stream);

/* Returns false at the end, and where the memory cannot be read. */
static inline bool stream_next(ByteStream *stream, uint8_t *byte) {
    if (stream->at >= stream->end ||
        (stream->at - stream->buffered >= BYTE_STREAM_BUFFER && !stream_refill(stream))) {
        return false;
    }
    *byte = stream->bytes[stream->at++ % BYTE_STREAM_BUFFER];
    return true;
}

/* The same, but it gives zero for a byte that is not there, and always moves on. */
static inline uint8_t stream_byte(ByteStream *stream) {
    uint8_t byte = 0;
    stream->at += !stream_next(stream, &byte);
    return byte;
}

/* Moves past the next byte that has this value. Returns false if there is none. */
bool stream_skip_past(ByteStream *stream, uint8_t wanted);

/* Numbers of one to four bytes. */
uint32_t stream_big_endian(ByteStream *stream, unsigned size);
uint32_t stream_little_endian(ByteStream *stream, unsigned size);

/*
 * A number that has `digit_bits` in each byte, the lowest first. The next higher bit says that
 * another byte follows. With 7 it is LEB128. Returns false if the number is not whole.
 */
bool stream_varint(ByteStream *stream, unsigned digit_bits, uint64_t *number);

/* Decodes a number whose lowest bit says to invert the rest: 0, -1, 1, -2 and so on. */
static inline int64_t zigzag_decode(uint64_t number) {
    return (int64_t)(number >> 1 ^ -(number & 1));
}
