#include "formats/load/gzip.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/progress.h"

enum { GZIP_WINDOW = 16 + MAX_WBITS, BLOCK_SIZE = 1 << 18, TRIAL_SIZE = 1 << 25 };

static bool starts_member(const void *data, size_t size) {
    return size >= 2 && memcmp(data, "\x1f\x8b", 2) == 0;
}

bool gzip_recognize(const Bytes *contents) {
    return starts_member(contents->items, contents->count);
}

/* The last four bytes are the last member's size, modulo 2^32, unless the file is damaged. */
static size_t stated_size(const Bytes *contents) {
    uint32_t size = 0;
    if (contents->count >= sizeof size) {
        memcpy(&size, contents->items + contents->count - sizeof size, sizeof size);
    }
    return le32toh(size);
}

static bool inflate_all(z_stream *stream, const Bytes *contents, size_t limit, Bytes *plain,
                        Error *error) {
    /* Such a file is too large or damaged, and it takes no memory to find out which. */
    const bool claims_too_much = stated_size(contents) > limit;
    const size_t size = contents->count;
    size_t unpacked = 0;
    int status = Z_OK;
    while (status == Z_OK && unpacked <= limit) {
        ARRAY_RESERVE(plain, plain->count + BLOCK_SIZE);
        stream->next_out = (Bytef *)plain->items + plain->count;
        stream->avail_out = BLOCK_SIZE;
        status = inflate(stream, Z_NO_FLUSH);
        unpacked += BLOCK_SIZE - stream->avail_out;
        plain->count = claims_too_much ? 0 : unpacked;
        const size_t used = size - stream->avail_in;
        progress_advance(used);
        if (claims_too_much && unpacked > TRIAL_SIZE && unpacked * size > limit * used) {
            unpacked = SIZE_MAX; /* its start bears out the stated size */
        }
        if (status == Z_STREAM_END && starts_member(stream->next_in, stream->avail_in)) {
            status = inflateReset(stream);
        }
    }
    const size_t offset = size - stream->avail_in;
    if (unpacked > limit) {
        return FAIL(error, "unpacks to more than the limit of %zu MiB", limit >> 20);
    }
    if (status == Z_BUF_ERROR) {
        return FAIL(error, "is cut short at offset %zu: its gzip stream has no end", offset);
    }
    if (status != Z_STREAM_END) {
        return FAIL(error, "is damaged at offset %zu: gzip finds %s", offset,
                    stream->msg ? stream->msg : zError(status));
    }
    return offset == size ||
           FAIL(error, "is damaged at offset %zu: stray bytes follow its gzip stream", offset);
}

bool gzip_unpack(const Bytes *contents, size_t limit, Bytes *plain, Error *error) {
    z_stream stream = {.next_in = (Bytef *)contents->items, .avail_in = (uInt)contents->count};
    memory_checked(inflateInit2(&stream, GZIP_WINDOW) == Z_OK ? &stream : NULL);
    progress_step("unpacking", contents->count);
    const bool is_unpacked = inflate_all(&stream, contents, limit, plain, error);
    inflateEnd(&stream);
    bytes_append_text(plain, "");
    return is_unpacked;
}
