#include "capture/arguments.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/shell_words.h"

void arguments_send(Capture *capture, WireId process, char *const *words) {
    const WireArguments arguments = wire_arguments_measure(process, words);
    const size_t size = sizeof arguments + arguments.size;
    OWNED_STRING body = memory_allocate(size, 1);
    wire_arguments_write(body, &arguments, words);
    capture_send(capture, WIRE_ARGUMENTS, body, size, NULL, 0);
}

/* The last word has no zero byte if a cut goes through it. */
static void append_words(Bytes *line, const char *words, size_t size) {
    for (size_t at = 0; at < size;) {
        const size_t length = strnlen(words + at, size - at);
        OWNED_STRING word = memory_format("%.*s", (int)length, words + at);
        shell_words_append(line, word);
        at += length + 1;
    }
}

char *arguments_text(const Capture *capture, WireId process, int64_t exec_time) {
    const WireArguments *arguments =
        process_table_arguments(&capture->processes, process, exec_time);
    if (!arguments) {
        return NULL;
    }
    const char *words = (const char *)(arguments + 1);
    const size_t head = arguments->cut ? WIRE_ARGUMENTS_HEAD : arguments->size;
    Bytes line = {0};
    append_words(&line, words, head);
    if (arguments->cut) {
        const size_t tail = head + !words[head]; /* the end of a word is no empty word */
        bytes_format(&line, " [%" PRIu64 " bytes cut]", arguments->cut);
        append_words(&line, words + tail, arguments->size - tail);
    }
    return line.items;
}
