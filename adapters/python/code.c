#include "code.h"

#include "kit/cache.h"
#include "language.h"
#include "lines.h"

enum {
    PATH_CAPACITY = 2048,
    KEYED_BYTES = 128, /* from the end of a text, where paths and qualified names differ */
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

static uintptr_t word_in(const char *bytes, size_t offset) {
    uintptr_t word = 0;
    memcpy(&word, bytes + offset, sizeof word);
    return word;
}

static uint32_t number_in(const char *bytes, size_t offset) {
    uint32_t number = 0;
    memcpy(&number, bytes + offset, sizeof number);
    return number;
}

/* A frame of 3.10 has an index into the bytecode, and slots for cells too. */
static void find_separate_bytecode(Code *code, const char *bytes) {
    const Vm *vm = code->vm;
    const Text text = python_bytes_text(vm, word_in(bytes, vm->python->layout.code_bytes));
    code->units = text.start;
    code->origin = 0;
    code->unit_count = text.length / CODE_UNIT;
    code->sizes.variables += field_of(vm, word_in(bytes, CODE_CELLS), OBJECT_LENGTH) +
                             field_of(vm, word_in(bytes, CODE_FREE_VARIABLES), OBJECT_LENGTH);
}

bool python_code_read(const Vm *vm, uintptr_t address, Code *code) {
    const Layout *layout = &vm->python->layout;
    char bytes[LARGEST_CODE];
    if (!is_object_address(address) ||
        !vm->memory->read(vm->memory, address, bytes, layout->code_units) ||
        word_in(bytes, layout->header_growth + OBJECT_TYPE) != vm->python->code_type) {
        return false;
    }
    *code = (Code){.vm = vm,
                   .address = address,
                   .units = address + layout->code_units,
                   .origin = address + layout->code_units,
                   .unit_count = word_in(bytes, layout->header_growth + OBJECT_LENGTH),
                   .sizes = {.stack = number_in(bytes, layout->code_stack_size),
                             .first_line = number_in(bytes, layout->code_first_line),
                             .variables = number_in(bytes, layout->code_variable_count)},
                   .texts = {.file = word_in(bytes, layout->code_file),
                             .qualified_name = word_in(bytes, layout->code_name),
                             .locations = word_in(bytes, layout->code_locations)}};
    if (layout->code_bytes) {
        find_separate_bytecode(code, bytes);
    }
    code->key = identify(code, layout->code_version ? number_in(bytes, layout->code_version) : 0);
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
                             .language =
                                 code->vm->python->layout.minor == 10 ? PYTHON_ADAPTER_NAME : NULL,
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
