#include "cli/operands.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/values.h"
#include "export/export.h"

bool operands_is_directory(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool operands_expand(const char *operand, Strings *paths, Error *error) {
    if (!operands_is_directory(operand)) {
        ARRAY_PUSH(paths, memory_format("%s", operand));
        return true;
    }
    const size_t before = paths->count;
    struct dirent **entries = NULL;
    const int count = scandir(operand, &entries, NULL, versionsort);
    if (count < 0) {
        return FAIL(error, "cannot read %s: %s", operand, strerror(errno));
    }
    for (int i = 0; i < count; i++) {
        OWNED_STRING path = path_join(operand, entries[i]->d_name);
        if (entries[i]->d_name[0] != '.' && !operands_is_directory(path)) {
            ARRAY_PUSH(paths, memory_format("%s", path));
        }
        free(entries[i]);
    }
    free(entries);
    return paths->count > before || FAIL(error, "the directory %s has no profiles", operand);
}

bool operands_expand_all(char *const *operands, Strings *paths, Error *error) {
    while (*operands && operands_expand(*operands, paths, error)) {
        operands++;
    }
    return !*operands;
}

bool operands_check_output(const char *output, char *const *inputs, size_t count, Error *error) {
    for (size_t i = 0; output && i < count; i++) {
        if (file_is_same(inputs[i], output)) {
            return FAIL(error, "the output, %s, would replace a profile that is to be read",
                        output);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* a write then fails, and its temporary file is removed */
    return !output || output_check(output, error);
}

bool operands_check_binary(const char *output, const char *format, Error *error) {
    return (output && strcmp(output, "-") != 0) || !isatty(STDOUT_FILENO) ||
           FAIL(error, "the format %s is not text; give --output a file, or redirect it", format);
}

bool operands_check_not_export(const char *output, Error *error) {
    const ExportFormat *format = output ? export_format_of(output) : NULL;
    return !format || FAIL(error, "the name %s is for the format %s, which `seam export` writes",
                           output, format->name);
}

bool operands_imply_format(const char *output, const Choices *formats, unsigned *index,
                           Error *error) {
    const char *dot = strrchr(output, '.');
    const char *ending = dot ? dot + 1 : "";
    Error ignored;
    if (parse_choice(strcmp(ending, "md") == 0 ? "markdown" : ending, formats, index, &ignored)) {
        return true;
    }
    *index = 0;
    return strcmp(ending, "html") == 0
               ? FAIL(error, "the name %s is for a page, which `seam view` writes", output)
               : operands_check_not_export(output, error);
}
