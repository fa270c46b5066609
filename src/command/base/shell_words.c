#include "base/shell_words.h"

#include <stdbool.h>

void shell_words_append(Bytes *line, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    const bool needs_quotes = !word[0] || word[strspn(word, plain)];
    bytes_append(line, " ", line->count > 0);
    bytes_append(line, "'", needs_quotes);
    while (*word) {
        const size_t length = strcspn(word, "'");
        bytes_append(line, length ? word : "'\\''", length ? length : 4);
        word += length ? length : 1;
    }
    bytes_append(line, "'", needs_quotes);
}

size_t shell_words_first_length(const char *line) {
    size_t length = 0;
    for (bool is_quoted = false; line[length] && (is_quoted || line[length] != ' '); length++) {
        if (line[length] == '\'') {
            is_quoted = !is_quoted;
        } else if (!is_quoted && line[length] == '\\' && line[length + 1]) {
            length++;
        }
    }
    return length;
}
