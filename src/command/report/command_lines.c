#include "report/command_lines.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/shell_words.h"
#include "base/text.h"

#define GAP " …"
enum { GAP_WIDTH = 2 };

typedef struct Word {
    char *text;
    size_t position;
    uint32_t run_count;
    bool is_shown;
} Word;

typedef ARRAY(Word) Words;

typedef struct RunCount {
    uint32_t count;
    const Process *last;
} RunCount;

/* Without the first, which names the program. */
static Words split_arguments(const Profile *profile, const Process *process) {
    const char *line = profile_string(profile, process->arguments);
    Words words = {0};
    for (line += shell_words_first_length(line); *line == ' ';) {
        const size_t length = shell_words_first_length(++line);
        ARRAY_PUSH(&words, (Word){.text = memory_format("%.*s", (int)length, line),
                                  .position = words.count});
        line += length;
    }
    return words;
}

static void free_words(Words *words) {
    ARRAY_EACH(word, words)
        free(word->text);
    ARRAY_FREE(words);
}

static char *key_of(const Process *process, const Word *word) {
    return memory_format("%u %s", process->command, word->text);
}

CommandLines command_lines_index(const Profile *profile) {
    CommandLines lines = {profile, INTERNER_OF(RunCount)};
    ARRAY_EACH(process, &profile->processes) {
        Words words = split_arguments(profile, process);
        ARRAY_EACH(word, &words) {
            OWNED_STRING key = key_of(process, word);
            RunCount *runs = interner_put(&lines.run_counts, key, strlen(key));
            *runs = (RunCount){runs->count + (runs->last != process), process};
        }
        free_words(&words);
    }
    return lines;
}

void command_lines_free(CommandLines *lines) {
    interner_free(&lines->run_counts);
}

static bool is_option(const Word *word) {
    return word->text[word->text[0] == '\''] == '-';
}

/* A path stands as its last part. A quoted word is more likely a script than a path. */
static const char *short_form(const Word *word) {
    const char *base = path_base(word->text);
    return is_option(word) || word->text[0] == '\'' || !base[0] ? word->text : base;
}

static bool has_extension(const Word *word) {
    const char *dot = strrchr(short_form(word), '.');
    return dot && dot[1] >= 'A' && !strchr(word->text, '=');
}

/* Operands come before options, rare words before common ones, and files before the rest. */
static int compare_worth(const void *left, const void *right, void *context) {
    (void)context;
    const Word *a = left;
    const Word *b = right;
    if (is_option(a) != is_option(b)) {
        return COMPARE(is_option(a), is_option(b));
    }
    if (a->run_count != b->run_count) {
        return COMPARE(a->run_count, b->run_count);
    }
    const int order = COMPARE(has_extension(b), has_extension(a));
    return order ? order : COMPARE(a->position, b->position);
}

static int compare_positions(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Word *)left)->position, ((const Word *)right)->position);
}

/* It stops at the first word that does not fit, since shorter ones after that say less. */
static void choose_words(Words *words, size_t width, size_t used) {
    Interner shown = {0};
    ARRAY_SORT(words, compare_worth, NULL);
    ARRAY_EACH(word, words) {
        const char *text = short_form(word);
        const uint32_t count = interner_count(&shown);
        if (interner_add_string(&shown, text) <= count) {
            continue;
        }
        used += 1 + text_width(text) + GAP_WIDTH;
        if (count > 0 && used > width) {
            break;
        }
        word->is_shown = true;
    }
    ARRAY_SORT(words, compare_positions, NULL);
    interner_free(&shown);
}

char *command_lines_shorten(const CommandLines *lines, const Process *process, size_t width) {
    const char *whole = profile_string(lines->profile, process->arguments);
    const char *command = profile_string(lines->profile, process->command);
    if (text_width(whole) <= width) {
        return memory_format("%s", whole[0] ? whole : command);
    }
    Words words = split_arguments(lines->profile, process);
    ARRAY_EACH(word, &words) {
        OWNED_STRING key = key_of(process, word);
        word->run_count = ((RunCount *)interner_get(&lines->run_counts, key, strlen(key)))->count;
    }
    choose_words(&words, width, text_width(command) + GAP_WIDTH);
    Bytes line = {0};
    bytes_append_text(&line, command);
    ARRAY_EACH(word, &words) {
        if (word->is_shown) {
            bytes_format(&line, " %s", short_form(word));
        } else if (word == words.items || word[-1].is_shown) {
            bytes_append_text(&line, GAP);
        }
    }
    free_words(&words);
    return line.items;
}
