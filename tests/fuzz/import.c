/* The reader of another tool's format, which fuzz.cmake names. */
#include "formats/load/load.h"
#include "fuzz.h"

Recognizer RECOGNIZE;
Importer IMPORT;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const ImportFormat format = {"fuzz", RECOGNIZE, IMPORT};
    Bytes contents = contents_of(data, size);
    const Needs needs = size % 2 ? (Needs){.only_metric = "", .dearest_lines = 2} : (Needs){0};
    Profile profile;
    Error error = {0};
    profile_init(&profile);
    if (size > 0 && format.recognize(&contents) &&
        profile_import(&format, &contents, needs, &profile, &error)) {
        use_profile(&profile);
    }
    /* That is validation's message. A reader must find the fault first, as it knows the place. */
    if (span_starts_with(span_of(error.message), "(fuzz) is malformed: ") &&
        strstr(error.message, "out of range")) {
        abort();
    }
    profile_free(&profile);
    ARRAY_FREE(&contents);
    return 0;
}
