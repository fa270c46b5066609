#include "code.h"

#include "lines.h"

enum {
    PATH_CAPACITY = 2048,
    LARGEST_CODE = 512, /* bytes before the bytecode, with room to spare */
    KEYED_BYTES = 128,  /* from the end of a text, where paths and qualified names differ */
};

static uint64_t add_tail(const SeamMemory *memory, uint64_t key, Text text) {
    const size_t skipped = text.length > KEYED_BYTES ? text.length - KEYED_BYTES : 0;
    return text_key(memory, seam_key_add(key, text.length),
                    (Text){text.start + skipped, text.length - skipped});
}

/* Code that has no serial number goes by its contents, since their addresses are reused too. */
static uint64_t identify(const Code *code, uint32_t version) {
    const SeamMemory *memory = code->memory;
    size_t width = 0;
    uint64_t key = seam_key_add(0, code->address);
    key = seam_key_add(key, (uint64_t)version << 32 | code->sizes.first_line);
    key = seam_key_add(key, code->texts.file);
    if (!version) {
        key = add_tail(memory, key, str_text(memory, code->texts.qualified_name, &width));
        key = add_tail(memory, key, str_text(memory, code->texts.file, &width));
        key = add_tail(memory, key, bytes_text(memory, code->texts.locations));
    }
    return key;
}

bool code_read(const SeamMemory *memory, uintptr_t address, Code *code) {
    const Layout *layout = &python.layout;
    char bytes[LARGEST_CODE];
    uintptr_t type = 0;
    uint32_t version = 0;
    if (!is_object_address(address) || !memory->read(memory, address, bytes, layout->code_units)) {
        return false;
    }
    memcpy(&type, &bytes[OBJECT_TYPE], sizeof type);
    if (type != python.code_type) {
        return false;
    }
    code->memory = memory;
    code->address = address;
    code->units = address + layout->code_units;
    memcpy(&code->unit_count, &bytes[OBJECT_LENGTH], sizeof code->unit_count);
    memcpy(&code->sizes, &bytes[layout->code_sizes], sizeof code->sizes);
    memcpy(&code->texts, &bytes[CODE_TEXTS], sizeof code->texts);
    if (layout->code_version) {
        memcpy(&version, &bytes[layout->code_version], sizeof version);
    }
    code->key = identify(code, version);
    return true;
}

bool code_is_trampoline(const Code *code) {
    return code->sizes.first_line == 0 && python_has(code->address);
}

/* Code that is compiled again and again must not take more room each time. */
static SeamFunction define_once(const SeamFunctionInfo *info) {
    uint64_t key = seam_key_add(0, (uint64_t)info->line << 32 | info->last_line);
    key = key_add_object(seam_key_add(key, info->variant), info);
    key = key_add_string(key_add_string(key, info->file), info->name);
    key = key_add_string(key, info->prefix ? info->prefix : "");
    SeamFunction function = seam_recall(key);
    if (!function) {
        function = seam_function_define(info);
        seam_remember(key, function);
    }
    return function;
}

__attribute__((noinline)) static SeamFunction define(const Code *code) {
    char name[NAME_CAPACITY];
    char file[PATH_CAPACITY];
    str_copy(code->memory, code->texts.qualified_name, name, sizeof name);
    str_copy(code->memory, code->texts.file, file, sizeof file);
    char *dot = strrchr(name, '.');
    const bool is_title = file[0] == '<'; /* "<string>", "<frozen os>" */
    SeamFunctionInfo info = {.size = sizeof info,
                             .name = dot ? dot + 1 : name,
                             .prefix = dot ? name : NULL,
                             .file = file,
                             .line = code->sizes.first_line,
                             .last_line = lines_last(code),
                             .source = is_title ? SEAM_NO_SOURCE : 0,
                             .object = code->address};
    if (dot) {
        *dot = '\0';
    }
    /* Columns tell apart two lambdas of one line, and two scripts of one title. */
    if (is_title || (info.name[0] == '<' && strcmp(info.name, "<module>") != 0)) {
        info.variant = add_tail(code->memory, 0, bytes_text(code->memory, code->texts.locations));
    }
    return define_once(&info);
}

SeamFunction code_function(const Code *code) {
    SeamFunction function = seam_recall(code->key);
    if (!function) {
        function = define(code);
        seam_remember(code->key, function);
    }
    return function;
}
