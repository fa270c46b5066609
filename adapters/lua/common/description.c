#include "description.h"

enum { SHOWN_SOURCE = 40, MAX_SOURCE_SIZE = 1 << 20 };

void description_set_name(SeamFunctionInfo *info, const Name *name) {
    const bool has_self = info->parameters && strcspn(info->parameters, ",") == strlen("self") &&
                          strncmp(info->parameters, "self", strlen("self")) == 0;
    info->name = name->name;
    info->prefix = name->prefix;
    info->separator = name->is_method || has_self ? ":" : ".";
}

/* As Lua's own messages show it: [string "first line..."]. */
static void abbreviate(char *source) {
    static const char opening[] = "[string \"";
    const size_t line = strcspn(source, "\r\n");
    const size_t shown = line < SHOWN_SOURCE ? line : SHOWN_SOURCE;
    const bool is_whole = source[shown] == '\0';
    memmove(source + sizeof opening - 1, source, shown);
    memcpy(source, opening, sizeof opening - 1);
    stpcpy(source + sizeof opening - 1 + shown, is_whole ? "\"]" : "...\"]");
}

/* A chunk that is loaded again has new addresses, but must not take more room each time. */
static SeamSource define_source(const SeamMemory *memory, Text text, uint64_t key) {
    const uint64_t address_key = seam_key_add(key, text.start);
    SeamSource source = seam_recall(address_key);
    if (source || text.length > MAX_SOURCE_SIZE) {
        return source;
    }
    const uint64_t contents_key = text_key(memory, text.length, text);
    source = seam_recall(contents_key);
    if (!source) {
        source = seam_source_define((const char *)text.start, text.length);
        seam_remember(contents_key, source);
    }
    seam_remember(address_key, source);
    return source;
}

/* A chunk is named "@path" or "=title". Any other name is the chunk's text, or a careless path. */
void description_set_chunk(SeamFunctionInfo *info, const SeamMemory *memory, Text chunk_name,
                           uint64_t key, char file[PATH_SIZE]) {
    text_copy(memory, chunk_name, file, PATH_SIZE);
    info->file = file[0] == '@' || file[0] == '=' ? file + 1 : file;
    info->source = file[0] == '=' ? SEAM_NO_SOURCE : 0;
    if (info->file != file || !strpbrk(file, " \t\r\n(=")) {
        return;
    }
    info->source = define_source(memory, chunk_name, key);
    abbreviate(file);
}

bool description_add_parameter(char list[PARAMETERS_SIZE], const char *name) {
    const size_t length = strlen(list);
    if (!name[0] || length + strlen(name) + 2 > PARAMETERS_SIZE) {
        list[0] = '\0';
        return false;
    }
    stpcpy(stpcpy(list + length, length > 0 ? "," : ""), name);
    return true;
}

static uint64_t add_text(uint64_t key, const char *text) {
    return text ? text_key(&own_memory, key, (Text){(uintptr_t)text, strlen(text) + 1}) : key;
}

SeamFunction description_define(const SeamFunctionInfo *info, uint64_t key) {
    key = seam_key_add(key, (uint64_t)info->line << 32 | info->last_line);
    key = seam_key_add(key, (uint64_t)info->source << 32 | info->variant);
    key = add_text(add_text(add_text(key, info->prefix), info->separator), info->name);
    key = key_add_object(add_text(add_text(key, info->file), info->parameters), info);
    SeamFunction handle = seam_recall(key);
    if (!handle) {
        handle = seam_function_define(info);
        seam_remember(key, handle);
    }
    return handle;
}

void description_list(SeamFunction function, uint32_t code_size, uint32_t offset,
                      InstructionDefiner *define, void *context) {
    /* In instructions. A longer function is most often a table of data. */
    enum { LONGEST_WHOLE = 2048, PART_LENGTH = 128 };
    const uint32_t length = code_size <= LONGEST_WHOLE ? LONGEST_WHOLE : PART_LENGTH;
    const uint32_t first = offset - offset % length;
    const uint64_t key = seam_key_add(seam_key_add((uintptr_t)define, function), first);
    if (!function || seam_recall(key)) {
        return;
    }
    for (offset = first; offset - first < length && offset < code_size; offset++) {
        if (!define(context, function, offset)) {
            return;
        }
    }
    seam_remember(key, true);
}
