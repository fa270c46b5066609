/* profile.seam. No mutation gets past its checksum, so an input may also be the bare columns. */
#include "formats/store/seam_file.h"

#include "formats/store/columns.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes contents = contents_of(data, size);
    Profile profile;
    Error error;
    profile_init(&profile);
    if (seam_file_recognize(&contents)
            ? seam_file_read(&contents, &profile, &error)
            : columns_decode(&contents, &profile, &error) && profile_validate(&profile, &error)) {
        use_profile(&profile);
    }
    profile_free(&profile);
    ARRAY_FREE(&contents);
    return 0;
}
