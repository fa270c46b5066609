#include "frames.h"

#include "kit/cache.h"
#include "kit/modules.h"
#include "language.h"

void shell_register(const SeamModule *module, const char *name, const char *version,
                    bool has_frames) {
    seam_code_mark(module->start, module->end, SEAM_LAYER_SCRIPT);
    seam_runtime_register(
        &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                           .name = name,
                           .version = version,
                           .address = module->start,
                           .language = SHELL_ADAPTER_NAME,
                           .capabilities = SEAM_SHELL | (has_frames ? SEAM_OPENS_SCRIPTS : 0)});
}

/* How an entry of a hash table starts, in both shells. */
typedef struct Entry {
    uintptr_t next;
    uintptr_t key;
} Entry;

uintptr_t shell_find_entry(const SeamMemory *memory, uintptr_t bucket, const char *key) {
    Entry entry = {0};
    char found[SHELL_NAME_SIZE];
    READ(memory, bucket, &entry.next);
    for (LoopCheck loop = {0}; entry.next && !is_looping(&loop, entry.next);) {
        const uintptr_t address = entry.next;
        if (!READ(memory, address, &entry)) {
            break;
        }
        read_string(memory, entry.key, found, sizeof found);
        if (strcmp(found, key) == 0) {
            return address;
        }
    }
    return 0;
}

SeamFunction shell_define(const char *name, const char *file, uint32_t line, SeamSource source) {
    const uint64_t key = key_add_string(key_add_string(seam_key_add(source, line), name), file);
    SeamFunction handle = seam_recall(key);
    if (!handle) {
        handle =
            seam_function_define(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                                     .name = name[0] ? name : path_base_name(file),
                                                     .file = file,
                                                     .language = SHELL_ADAPTER_NAME,
                                                     .line = line,
                                                     .source = source,
                                                     .is_cached = true});
        seam_remember(key, handle);
    }
    return handle;
}

/* Zero if it cannot be read. */
static char letter_at(const SeamMemory *memory, const char *address) {
    char letter = 0;
    return (char)(READ(memory, address, &letter) ? letter : 0);
}

static SeamSource define_command(const SeamMemory *memory, const char *text) {
    size_t length = 0;
    while (letter_at(memory, text + length)) {
        length++;
    }
    return seam_source_define(text, length);
}

static SeamFunction define_in_command(const SeamMemory *memory, ShellCommand command,
                                      const char *name, uint32_t line) {
    const SeamSource source = CACHED(key_add_string((uintptr_t)command.text, command.title),
                                     define_command(memory, command.text));
    return shell_define(name, command.title, line, source ? source : SEAM_NO_SOURCE);
}

static bool is_among(char letter, const char *letters) {
    return strspn((char[]){letter, '\0'}, letters) > 0;
}

/* Whether the text has the name as a word, and then the bracket that follows a function's name. */
static bool has_definition(const SeamMemory *memory, const char *text, const char *name) {
    for (char before = ' '; before; before = letter_at(memory, text), text++) {
        size_t length = 0;
        if (!is_among(before, " \t\n;&|(){")) {
            continue;
        }
        while (name[length] && letter_at(memory, text + length) == name[length]) {
            length++;
        }
        const bool is_whole = !name[length];
        while (is_whole && is_among(letter_at(memory, text + length), " \t\n")) {
            length++;
        }
        if (is_whole && is_among(letter_at(memory, text + length), "({")) {
            return true;
        }
    }
    return false;
}

SeamFunction shell_define_without_file(const SeamMemory *memory, ShellCommand command,
                                       const char *name, uint32_t line) {
    const uint64_t key = key_add_string(seam_key_add(~(uintptr_t)command.text, line), name);
    return CACHED(key, command.text && has_definition(memory, command.text, name)
                           ? define_in_command(memory, command, name, line)
                           : shell_define(name, "", 0, 0));
}

void shell_push_root(SeamWalk *walk, ShellCommand command, const char *name, int64_t line) {
    if (command.text) {
        shell_push(walk, define_in_command(walk->memory, command, name, 0), line);
    } else {
        shell_push(walk, shell_define(name, "", 0, 0), 0);
    }
}

void shell_push(SeamWalk *walk, SeamFunction function, int64_t line) {
    seam_walk_push(walk, walk->native_count - 1, function, line > 0 && line <= INT32_MAX ? line : 0,
                   SEAM_NO_OFFSET);
}
