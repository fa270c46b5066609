#include "formats/store/seam_file.h"

#include <endian.h>
#include <zstd.h>

#include "base/memory.h"
#include "formats/store/columns.h"

static const char magic[] = "\x89SEAM\r\n\x1a";

enum {
    MAGIC_SIZE = sizeof magic - 1,
    HEADER_SIZE = MAGIC_SIZE + sizeof(uint32_t),
    STACKS_VERSION = 1,
    GRAPHS_VERSION = 2,
    VERSION = GRAPHS_VERSION,
    COMPRESSION_LEVEL = 3, /* higher levels save a few percent and take several times as long */
};

bool seam_file_recognize(const Bytes *contents) {
    return memcmp(contents->items, magic,
                  contents->count < MAGIC_SIZE ? contents->count : MAGIC_SIZE) == 0;
}

static bool decompress(const char *frame, size_t size, Bytes *message, Error *error) {
    const size_t frame_size = ZSTD_findFrameCompressedSize(frame, size);
    if (ZSTD_isError(frame_size)) {
        return FAIL(error, "is cut short, or damaged");
    }
    if (frame_size != size) {
        return FAIL(error, "is damaged: it has stray bytes from offset %zu",
                    HEADER_SIZE + frame_size);
    }
    const unsigned long long length = ZSTD_getFrameContentSize(frame, size);
    if (length > SEAM_FILE_SIZE_LIMIT) {
        return FAIL(error, "is damaged, or unpacks to more than the limit of %zu MiB",
                    SEAM_FILE_SIZE_LIMIT >> 20);
    }
    ARRAY_RESERVE(message, length);
    message->count = ZSTD_decompress(message->items, length, frame, size);
    return !ZSTD_isError(message->count) ||
           FAIL(error, "is damaged (%s)", ZSTD_getErrorName(message->count));
}

bool seam_file_read(const Bytes *contents, Profile *profile, Error *error) {
    uint32_t version = 0;
    if (contents->count < HEADER_SIZE) {
        return FAIL(error, "is cut short");
    }
    memcpy(&version, contents->items + MAGIC_SIZE, sizeof version);
    version = le32toh(version);
    if (version == 0) {
        return FAIL(error, "is damaged: it has no format version");
    }
    if (version > VERSION) {
        return FAIL(
            error,
            "is from a newer Seam (format %u; this one reads up to %d): upgrade Seam to open it",
            version, VERSION);
    }
    Bytes message = {0};
    bool is_read =
        decompress(contents->items + HEADER_SIZE, contents->count - HEADER_SIZE, &message, error);
    if (is_read &&
        !(columns_decode(&message, profile, error) && profile_validate(profile, error))) {
        is_read = FAIL(error, "is damaged: %s", error->message);
    }
    ARRAY_FREE(&message);
    return is_read;
}

/* An older Seam opens every file that it can read correctly. */
static uint32_t lowest_version(const Profile *profile) {
    ARRAY_EACH(dataset, &profile->datasets) {
        if (dataset->shape != SHAPE_STACKS) {
            return GRAPHS_VERSION;
        }
    }
    return STACKS_VERSION;
}

void seam_file_write(const Profile *profile, FILE *stream) {
    Bytes message = columns_encode(profile);
    const size_t capacity = ZSTD_compressBound(message.count);
    char *frame = memory_allocate(capacity, 1);
    ZSTD_CCtx *context = memory_checked(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    const size_t size = ZSTD_compress2(context, frame, capacity, message.items, message.count);
    memory_checked(ZSTD_isError(size) ? NULL : frame); /* with this capacity, nothing else fails */

    const uint32_t version = htole32(lowest_version(profile));
    fwrite(magic, 1, MAGIC_SIZE, stream);
    fwrite(&version, 1, sizeof version, stream);
    fwrite(frame, 1, size, stream);
    ZSTD_freeCCtx(context);
    free(frame);
    ARRAY_FREE(&message);
}
