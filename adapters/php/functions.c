#include "functions.h"

#include "kit/cache.h"

enum { NAME_CAPACITY = 256, PATH_CAPACITY = 1024 };

/* All that is read of a zend_op_array, in any release. */
typedef uint8_t FunctionBytes[192];

static bool read_script_fields(const Vm *vm, Function *function) {
    const Layout *layout = &vm->php->layout;
    const size_t lines = layout->function_file + sizeof function->file;
    FunctionBytes bytes;
    if (lines + sizeof function->lines > sizeof bytes ||
        !vm->memory->read(vm->memory, function->address, bytes, lines + sizeof function->lines)) {
        return false;
    }
    memcpy(&function->ops, bytes + layout->function_ops, sizeof function->ops);
    memcpy(&function->op_count, bytes + layout->function_op_count, sizeof function->op_count);
    memcpy(&function->file, bytes + layout->function_file, sizeof function->file);
    memcpy(function->lines, bytes + lines, sizeof function->lines);
    return is_object_address(function->ops) && is_object_address(function->file);
}

bool php_function_read(const Vm *vm, uintptr_t address, Function *function) {
    *function = (Function){.address = address};
    if (!is_object_address(address) || !READ(vm->memory, address, &function->head)) {
        return false;
    }
    if (function_is_builtin(function)) {
        function->handler = read_word(vm->memory, address + vm->php->layout.builtin_handler);
        return true;
    }
    return (function->head.type == TYPE_SCRIPT || function->head.type == TYPE_EVAL) &&
           read_script_fields(vm, function);
}

static bool read_string_header(const Vm *vm, uintptr_t address, String *string) {
    return is_object_address(address) && READ(vm->memory, address, string) &&
           (string->flags & STRING_TYPE_MASK) == VALUE_STRING;
}

Text php_string_text(const Vm *vm, uintptr_t address) {
    String string;
    return read_string_header(vm, address, &string) ? (Text){address + sizeof string, string.length}
                                                    : (Text){0};
}

/* A server frees all of its scripts after each request, so an address alone is no key. */
static uint64_t key_of_string(const Vm *vm, uintptr_t address) {
    String string;
    if (!read_string_header(vm, address, &string)) {
        return 0;
    }
    const Text text = {address + sizeof string,
                       string.length < PATH_CAPACITY ? string.length : PATH_CAPACITY};
    return string.hash ? string.hash : text_key(vm->memory, 0, text);
}

/* Returns false if there should be a string, and there is none. */
static bool copy_string(const Vm *vm, uintptr_t address, char *to, size_t capacity) {
    return text_copy(vm->memory, php_string_text(vm, address), to, capacity) > 0 || !address;
}

/* Up to 8.3 a closure is "Shop\{closure}", and then "{closure:Shop\Cart::total():12}". */
static bool is_closure(const char *name) {
    return strchr(name, '{') != NULL;
}

/* The code of `eval` has a title such as "/app/a.php(3) : eval()'d code". */
static bool is_path(const char *file) {
    const char *last_word = strrchr(file, ' ');
    return file[0] == '/' && !(last_word && strcmp(last_word, " code") == 0);
}

__attribute__((noinline)) static SeamFunction define(const Vm *vm, const Function *function,
                                                     uintptr_t class_name) {
    char name[NAME_CAPACITY];
    char class[NAME_CAPACITY]; /* an anonymous class has a zero byte after "class@anonymous" */
    char file[PATH_CAPACITY];
    if (!copy_string(vm, function->head.name, name, sizeof name) ||
        !copy_string(vm, class_name, class, sizeof class) ||
        !copy_string(vm, function->file, file, sizeof file)) {
        return 0;
    }
    SeamFunctionInfo info = {.size = sizeof info, .name = name, .prefix = class, .separator = "::"};
    if (function_is_builtin(function)) {
        info.native = function->handler;
        return define_once(&info, function->handler);
    }
    /* The code of `php -r` has the type of `eval` too, but no place in its title. */
    const bool is_eval = function->head.type == TYPE_EVAL && strchr(file, '(');
    info.name = is_eval ? "{eval}" : !name[0] ? "{main}" : is_closure(name) ? "{closure}" : name;
    info.file = file;
    info.language = PHP_ADAPTER_NAME;
    info.line = function->lines[0];
    info.last_line = function->lines[1];
    info.source = is_path(file) ? 0 : SEAM_NO_SOURCE;
    /* One line can hold several closures, or evaluate many texts. */
    info.variant = is_closure(name) || !is_path(file) ? function->op_count : 0;
    return define_once(&info, 0);
}

SeamFunction php_function_define(const Vm *vm, const Function *function) {
    const FunctionHead *head = &function->head;
    /* An included file has the class of the method that includes it, but is no method. */
    const uintptr_t class_name =
        head->class && head->name ? read_word(vm->memory, head->class + CLASS_NAME) : 0;
    const uint64_t key =
        KEY(key_of_string(vm, head->name), key_of_string(vm, class_name),
            key_of_string(vm, function->file), function->file, function->handler,
            function->op_count, (uint64_t)function->lines[0] << 32 | function->lines[1]);
    return CACHED(key, define(vm, function, class_name));
}
