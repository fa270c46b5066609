#include "description.h"

#include "chunk_texts.h"
#include "kit/cache.h"

enum { SHOWN_SOURCE = 40, MAX_SOURCE_SIZE = 1 << 20 };

void lua_description_set_name(SeamFunctionInfo *info, const Name *name) {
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

static SeamSource define_by_contents(const SeamMemory *memory, Text text) {
    return CACHED(text_key(memory, text.length, text),
                  seam_source_define((const char *)text.start, text.length));
}

/* A chunk that is loaded again has new addresses, but must not take more room each time. */
static SeamSource define_source(const SeamMemory *memory, Text text, uint64_t key) {
    if (text.length > MAX_SOURCE_SIZE) {
        return 0;
    }
    const uint64_t address_key = seam_key_add(key, text.start);
    return CACHED(address_key, define_by_contents(memory, text));
}

/* A chunk is named "@path" or "=title". Any other name is the chunk's text, or a careless path. */
void lua_description_set_chunk(SeamFunctionInfo *info, const SeamMemory *memory, ChunkName name,
                               char file[PATH_SIZE]) {
    const SeamSource known = chunk_text_find(memory, name.known_texts, name.text);
    text_copy(memory, name.text, file, PATH_SIZE);
    info->file = file[0] == '@' || file[0] == '=' ? file + 1 : file;
    info->source = !known && file[0] == '=' ? SEAM_NO_SOURCE : known;
    if (known || info->file != file || !strpbrk(file, " \t\r\n(=")) {
        return;
    }
    info->source = define_source(memory, name.text, name.key);
    abbreviate(file);
}

bool lua_description_add_parameter(char list[PARAMETERS_SIZE], const char *name) {
    const size_t length = strlen(list);
    if (!name[0] || length + strlen(name) + 2 > PARAMETERS_SIZE) {
        list[0] = '\0';
        return false;
    }
    stpcpy(stpcpy(list + length, length > 0 ? "," : ""), name);
    return true;
}

typedef struct Listing {
    InstructionDefiner *define;
    void *context;
} Listing;

static bool list_part(void *context, SeamFunction function, CodePart part) {
    const Listing *listing = context;
    while (part.first < part.end && listing->define(listing->context, function, part.first)) {
        part.first++;
    }
    return part.first == part.end;
}

void lua_description_list(SeamFunction function, uint32_t code_size, uint32_t offset,
                          InstructionDefiner *define, void *context) {
    enum { LONGEST_WHOLE = 2048 };
    list_once(function, code_size, LONGEST_WHOLE, offset, list_part, &(Listing){define, context});
}
