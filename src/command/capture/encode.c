#include "capture/encode.h"

#include "base/memory.h"
#include "wire/encode.h"

void capture_send(Capture *capture, WireType type, const void *body, size_t size,
                  const char *const *strings, size_t string_count) {
    const uint32_t total = wire_record_size(wire_body_size(size, strings, string_count));
    WireRecord *record = memory_allocate(total, 1);
    *record = (WireRecord){.type = type, .size = total};
    wire_write_body((char *)(record + 1), body, size, strings, string_count);
    capture_add_records(capture, (const unsigned char *)record, total);
    free(record);
}
