#include "code.h"

#include "kit/cache.h"
#include "lines.h"

enum {
    PATH_CAPACITY = 2048,
    LARGEST_CODE = 512, /* bytes before the bytecode, with room to spare */
    KEYED_BYTES = 128,  /* from the end of a text, where paths and qualified names differ */
};

static uint64_t add_tail(const Vm *vm, uint64_t key, Text text) {
    const size_t skipped = text.length > KEYED_BYTES ? text.length - KEYED_BYTES : 0;
    return text_key(vm->memory, seam_key_add(key, text.length),
                    (Text){text.start + skipped, text.length - skipped});
}

/* Code that has no serial number goes by its contents, since their addresses are reused too. */
static uint64_t identify(const Code *code, uint32_t version) {
    const Vm *vm = code->vm;
    size_t width = 0;
    uint64_t key =
        KEY(code->address, (uint64_t)version << 32 | code->sizes.first_line, code->texts.file);
    if (!version) {
        key = add_tail(vm, key, python_str_text(vm, code->texts.qualified_name, &width));
        key = add_tail(vm, key, python_str_text(vm, code->texts.file, &width));
        key = add_tail(vm, key, python_bytes_text(vm, code->texts.locations));
    }
    return key;
}

bool python_code_read(const Vm *vm, uintptr_t address, Code *code) {
    const Layout *layout = &vm->python->layout;
    char bytes[LARGEST_CODE];
    uintptr_t type = 0;
    uint32_t version = 0;
    if (!is_object_address(address) ||
        !vm->memory->read(vm->memory, address, bytes, layout->code_units)) {
        return false;
    }
    memcpy(&type, &bytes[OBJECT_TYPE], sizeof type);
    if (type != vm->python->code_type) {
        return false;
    }
    code->vm = vm;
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

bool python_code_is_trampoline(const Code *code) {
    return code->sizes.first_line == 0 && vm_has_code(code->vm, code->address);
}

__attribute__((noinline)) static SeamFunction define(const Code *code) {
    char name[NAME_CAPACITY];
    char file[PATH_CAPACITY];
    python_str_copy(code->vm, code->texts.qualified_name, name, sizeof name);
    python_str_copy(code->vm, code->texts.file, file, sizeof file);
    char *dot = strrchr(name, '.');
    const bool is_title = file[0] == '<'; /* "<string>", "<frozen os>" */
    SeamFunctionInfo info = {.size = sizeof info,
                             .name = dot ? dot + 1 : name,
                             .prefix = dot ? name : NULL,
                             .file = file,
                             .line = code->sizes.first_line,
                             .last_line = python_lines_last(code),
                             .source = is_title ? SEAM_NO_SOURCE : 0,
                             .object = code->address};
    if (dot) {
        *dot = '\0';
    }
    /* Columns tell apart two lambdas of one line, and two scripts of one title. */
    if (is_title || (info.name[0] == '<' && strcmp(info.name, "<module>") != 0)) {
        info.variant = add_tail(code->vm, 0, python_bytes_text(code->vm, code->texts.locations));
    }
    return define_once(&info, 0);
}

SeamFunction python_code_function(const Code *code) {
    return CACHED(code->key, define(code));
}
