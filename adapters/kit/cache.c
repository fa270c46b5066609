#include "cache.h"

SeamFunction define_once(const SeamFunctionInfo *info, uint64_t key) {
    const char *const texts[] = {info->prefix, info->separator, info->name, info->file,
                                 info->parameters};
    /* Its like may be in another file of the same relative path. */
    key = KEY(key, (uint64_t)info->line << 32 | info->last_line,
              (uint64_t)info->source << 32 | info->variant,
              seam_file_is_ambiguous(info->file) ? info->object : 0);
    for (size_t i = 0; i < COUNT(texts); i++) {
        const Text text = {(uintptr_t)texts[i], texts[i] ? strlen(texts[i]) : 0};
        key = text_key(&own_memory, seam_key_add(key, text.length), text);
    }
    SeamFunctionInfo cached = *info;
    cached.is_cached = true;
    return CACHED(key, seam_function_define(&cached));
}

SeamFunction define_title(const char *title, const char *language) {
    const SeamFunctionInfo info = {.size = sizeof info, .name = title, .language = language};
    return CACHED(key_add_string(0, title), seam_function_define(&info));
}

enum { CODE_PAGE = 4096 };

static uint64_t key_of_page(uintptr_t pc, const char *tier) {
    return KEY(key_add_string(0, tier), pc / CODE_PAGE);
}

bool define_code_page(uintptr_t pc, const char *name, const char *tier) {
    return CACHED(key_of_page(pc, tier),
                  seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                                 .start = pc - pc % CODE_PAGE,
                                                 .length = CODE_PAGE,
                                                 .name = name,
                                                 .tier = tier,
                                                 .flags = SEAM_CODE_LATE}));
}

bool is_code_page(uintptr_t pc, const char *tier) {
    return seam_recall(key_of_page(pc, tier));
}

void list_once(SeamFunction function, uint32_t size, uint32_t longest_whole, uint32_t index,
               PartLister *list, void *context) {
    enum { PARTS_OF_THE_LONGEST = 16 };
    const uint32_t length =
        size <= longest_whole ? longest_whole : longest_whole / PARTS_OF_THE_LONGEST;
    const uint32_t first = index - index % length;
    const CodePart part = {first, size - first < length ? size : first + length};
    if (function && first < size) {
        CACHED(KEY(key_add_string(0, "listing"), function, first), list(context, function, part));
    }
}
