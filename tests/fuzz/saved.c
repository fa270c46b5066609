/* What seam_save writes. The size and the checksum are put right, so that mutations get through. */
#include "assemble/library_file.h"

#include "adapters.h"
#include "fuzz.h"
#include "wire/library_file.h"

static void mend_header(Bytes *contents) {
    SavedHeader *header = (SavedHeader *)(void *)contents->items;
    if (contents->count >= sizeof *header) {
        header->size = contents->count;
        header->checksum = 0;
        header->checksum = saved_checksum(saved_checksum(0, header, sizeof *header), header + 1,
                                          contents->count - sizeof *header);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes contents = contents_of(data, size);
    Profile profile;
    Error error;
    profile_init(&profile);
    mend_header(&contents);
    if (library_file_recognize(&contents) &&
        library_file_read(&contents, built_adapters, &profile, &error)) {
        use_profile(&profile);
    }
    profile_free(&profile);
    ARRAY_FREE(&contents);
    return 0;
}
