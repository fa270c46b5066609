#include "naming/file_warnings.h"

#include "base/memory.h"
#include "model/numbers.h"

void file_warnings_add(FileWarnings *warnings, const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING text = memory_vformat(format, arguments);
    va_end(arguments);
    const size_t index = interner_add_string(&warnings->texts, text) - 1;
    interner_add_string(ARRAY_AT(&warnings->paths, index), path);
}

void file_warnings_write(const FileWarnings *warnings, Interner *sentences) {
    INTERNER_EACH(id, &warnings->texts) {
        const Interner *paths = &warnings->paths.items[id - 1];
        const char *first = interner_key(paths, 1);
        const char *text = interner_key(&warnings->texts, id);
        if (interner_count(paths) == 1) {
            interner_format(sentences, "%s has %s", first, text);
        } else {
            interner_format(sentences, "Each of %s files, such as %s, has %s",
                            number_count(interner_count(paths)).text, first, text);
        }
    }
}

void file_warnings_free(FileWarnings *warnings) {
    ARRAY_EACH(paths, &warnings->paths)
        interner_free(paths);
    ARRAY_FREE(&warnings->paths);
    interner_free(&warnings->texts);
}
