#include "page/packet.h"

#include <limits.h>
#include <resolv.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"

void put_name(Packet *packet, const char *name) {
    OWNED_STRING escaped = text_escape(name, "");
    json_text(packet->json, escaped);
}

void put_new_name(Packet *packet, char *name) {
    put_name(packet, name);
    free(name);
}

void put_named(Packet *packet, const char *key, const char *name) {
    json_text(packet->json, key);
    put_name(packet, name);
}

void put_warnings(Packet *packet, Strings warnings) {
    PUT_NAMES(packet, "warnings", &warnings, *row);
    strings_free(&warnings);
}

/* 0, -1, 1, -2 and so on become 0, 1, 2, 3. */
static uint64_t zigzag(int64_t value) {
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

/* viewer/src/unpack.ts says what a packed column is. */
void put_column(Packet *packet, const char *key, bool as_steps) {
    int64_t *values = packet->column.items;
    const size_t count = packet->column.count;
    uint64_t factor = 0;
    uint64_t bits = 0;
    for (size_t i = count; i-- > 0;) {
        values[i] = (int64_t)((uint64_t)values[i] - (as_steps && i > 0 ? values[i - 1] : 0));
        factor = common_divisor(values[i] < 0 ? -(uint64_t)values[i] : (uint64_t)values[i], factor);
    }
    factor = factor > 0 && factor <= INT64_MAX ? factor : 1;
    for (size_t i = 0; i < count; i++) {
        values[i] /= (int64_t)factor;
        bits |= zigzag(values[i]);
    }
    json_open_map(packet->json, key);
    json_integer(packet->json, "count", (int64_t)count);
    json_integer(packet->json, "factor", (int64_t)factor);
    json_boolean(packet->json, "isSteps", as_steps);
    json_open_array(packet->json, "planes");
    for (int shift = 0; bits; bits >>= CHAR_BIT, shift += CHAR_BIT) {
        yajl_gen_integer(packet->json, (int64_t)packet->planes.count);
        for (size_t i = 0; i < count; i++) {
            ARRAY_PUSH(&packet->planes, (char)(zigzag(values[i]) >> shift));
        }
    }
    yajl_gen_array_close(packet->json);
    yajl_gen_map_close(packet->json);
    packet->column.count = 0;
}

void packet_begin(Packet *packet) {
    *packet = (Packet){0};
    packet->stream = memory_checked(open_memstream(&packet->text.items, &packet->text.count));
    packet->json = json_begin(packet->stream, false);
}

static void write_base64(const Bytef *bytes, size_t size, FILE *stream) {
    enum { PLAIN_BLOCK = 3 * 1024, CODED_BLOCK = 4 * 1024 };
    for (size_t done = 0; done < size; done += PLAIN_BLOCK) {
        char coded[CODED_BLOCK + 1];
        b64_ntop(bytes + done, size - done < PLAIN_BLOCK ? size - done : PLAIN_BLOCK, coded,
                 sizeof coded);
        fputs(coded, stream);
    }
}

void packet_end(Packet *packet, FILE *stream) {
    enum { LEVEL = 4 }; /* higher ones take several times as long, and gain little */
    json_end(packet->json);
    fputc('\0', packet->stream);
    if (packet->planes.count > 0) {
        fwrite(packet->planes.items, 1, packet->planes.count, packet->stream);
    }
    bool has_memory = !ferror(packet->stream);
    has_memory = fclose(packet->stream) == 0 && has_memory;
    uLongf size = compressBound(packet->text.count);
    Bytef *packed = memory_allocate(size, 1);
    has_memory = has_memory && compress2(packed, &size, (const Bytef *)packet->text.items,
                                         packet->text.count, LEVEL) == Z_OK;
    write_base64(memory_checked(has_memory ? packed : NULL), size, stream);
    free(packed);
    ARRAY_FREE(&packet->text);
    ARRAY_FREE(&packet->planes);
    ARRAY_FREE(&packet->column);
}
