#include "formats/formats.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/seam_file.h"

static const ProfileReader readers[] = {
    {seam_file_recognize, seam_file_read},
};

static bool read_any(const Bytes *contents, const ProfileReader *another, Profile *profile,
                     Error *error) {
    if (contents->count == 0) {
        return FAIL(error, "is empty");
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i].recognize(contents)) {
            return readers[i].read(contents, profile, error);
        }
    }
    return another->recognize(contents) ? another->read(contents, profile, error)
                                        : FAIL(error, "is not a profile that Seam reads");
}

bool profile_load(const char *path, const ProfileReader *another, Profile *profile, Error *error) {
    Bytes contents = {0};
    if (!file_read(path, SEAM_FILE_SIZE_LIMIT, &contents, error)) {
        return false;
    }
    const bool is_read = read_any(&contents, another, profile, error);
    ARRAY_FREE(&contents);
    return is_read ||
           FAIL(error, "%s %s", strcmp(path, "-") == 0 ? "standard input" : path, error->message);
}

bool profile_save(const Profile *profile, const char *path, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    seam_file_write(profile, output.stream);
    return output_close(&output, error);
}
