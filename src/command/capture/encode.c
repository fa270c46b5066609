#include "capture/encode.h"

void capture_send(Capture *capture, WireType type, const void *body, size_t size,
                  const char *const *strings, size_t string_count) {
    static const char padding[WIRE_ALIGNMENT];
    Bytes record = {0};
    bytes_append(&record, &(WireRecord){.type = type}, sizeof(WireRecord));
    bytes_append(&record, body, size);
    for (size_t i = 0; i < string_count; i++) {
        const char *string = strings[i] ? strings[i] : "";
        bytes_append(&record, string, strlen(string) + 1);
    }
    bytes_append(&record, padding, -record.count % WIRE_ALIGNMENT);
    ((WireRecord *)record.items)->size = record.count;
    capture_add_records(capture, (const unsigned char *)record.items, record.count);
    ARRAY_FREE(&record);
}
