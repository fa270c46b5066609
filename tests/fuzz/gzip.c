#include "formats/load/gzip.h"

#include "fuzz.h"

enum { LIMIT = 1 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes contents = contents_of(data, size);
    Bytes plain = {0};
    Error error;
    if (gzip_recognize(&contents) && gzip_unpack(&contents, LIMIT, &plain, &error) &&
        plain.count > LIMIT) {
        abort();
    }
    ARRAY_FREE(&plain);
    ARRAY_FREE(&contents);
    return 0;
}
