#include "capture/definitions.h"

void definitions_init(Definitions *definitions) {
    *definitions = (Definitions){.modules = INTERNER_OF(RawModule),
                                 .functions = INTERNER_OF(RawFunction),
                                 .blobs = INTERNER_OF(RawBlob)};
}

void definitions_free(Definitions *definitions) {
    INTERNER_EACH(id, &definitions->blobs) {
        const RawBlob *blob = interner_at(&definitions->blobs, id);
        free(blob->is_copy ? blob->bytes.items : NULL);
    }
    interner_free(&definitions->modules);
    interner_free(&definitions->functions);
    interner_free(&definitions->blobs);
    ARRAY_FREE(&definitions->marks);
    ARRAY_FREE(&definitions->symbols);
    ARRAY_FREE(&definitions->instructions);
    ARRAY_FREE(&definitions->code.codes);
    strings_free(&definitions->code.files);
}

const Bytes *definitions_blob(const Definitions *definitions, WireId id) {
    const RawBlob *blob = id ? ids_get(&definitions->blobs, id) : NULL;
    return blob && blob->received == blob->bytes.count ? &blob->bytes : NULL;
}
