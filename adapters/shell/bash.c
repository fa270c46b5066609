#include "bash.h"

#include "kit/modules.h"
#include "language.h"

/* The value of one of bash's variables. */
#define VALUE(name) PEEK(vm->memory, vm->bash->name)

/* Offsets in bash's structs. */
enum {
    CONTEXT_TABLE = 32,
    ENTRY_DATA = 16,
    VARIABLE_VALUE = 8,
    ARRAY_HEAD_IN_5_1 = 24,
    ARRAY_HEAD = 16,
    DEFINITION_LINE = 4,
    DEFINITION_FILE = 24,
};

typedef struct Table {
    uintptr_t buckets;
    uint32_t bucket_count; /* a power of two */
} Table;

/* An array is a ring, whose head has the index -1. */
typedef struct Element {
    int64_t index;
    uintptr_t value;
    uintptr_t next;
    uintptr_t previous;
} Element;

static uintptr_t word_at(const SeamMemory *memory, uintptr_t object, size_t offset) {
    return object ? read_word(memory, object + offset) : 0;
}

/* FNV-1, as bash has it. */
static uint32_t hash_of(const char *key) {
    static const uint32_t basis = 2166136261U, prime = 16777619U;
    uint32_t hash = basis;
    for (; *key; key++) {
        hash = hash * prime ^ (uint32_t)*key;
    }
    return hash;
}

static uintptr_t look_up(const SeamMemory *memory, uintptr_t address, const char *key) {
    Table table;
    if (!address || !READ(memory, address, &table)) {
        return 0;
    }
    const uintptr_t bucket =
        table.buckets + (hash_of(key) & (table.bucket_count - 1)) * sizeof bucket;
    return word_at(memory, shell_find_entry(memory, bucket, key), ENTRY_DATA);
}

uintptr_t shell_bash_variable(const BashVm *vm, const char *name) {
    return look_up(vm->memory, word_at(vm->memory, VALUE(global_variables), CONTEXT_TABLE), name);
}

static SeamFunction define_file(const char *file) {
    return shell_define("", file, 0, 0);
}

static ShellCommand find_command(const BashVm *vm) {
    return (ShellCommand){"[bash -c]", VALUE(command_execution_string)};
}

/*
 * For code that is in no file bash has two words. From 5.3 on, it also gives $0 if it has no
 * script.
 */
static bool is_no_file(const BashVm *vm, const char *file) {
    char zero[SHELL_PATH_SIZE] = "";
    if (vm->bash->executing_funsub && !VALUE(shell_script_filename)) {
        read_string(vm->memory, (uintptr_t)VALUE(dollar_vars), zero, sizeof zero);
    }
    return strcmp(file, "environment") == 0 || strcmp(file, "main") == 0 || strcmp(file, zero) == 0;
}

static SeamFunction define_function(const BashVm *vm, const char *name, const char *file) {
    const uintptr_t definition = look_up(vm->memory, VALUE(shell_function_defs), name);
    uint32_t line = 0;
    if (definition) {
        READ(vm->memory, definition + DEFINITION_LINE, &line);
    }
    return is_no_file(vm, file)
               ? shell_define_without_file(vm->memory, find_command(vm), name, line)
               : shell_define(name, file, line, 0);
}

/*
 * A call makes its context first, and raises funcnest later. So does ${ ...; } with its own count.
 */
static int count_unfinished_entries(const BashVm *vm) {
    return VALUE(variable_context) - VALUE(funcnest) -
           (vm->bash->executing_funsub ? VALUE(executing_funsub) : 0);
}

/* ---- Walking ---- */

enum { NAMES, FILES, LINES, ARRAY_COUNT };

typedef struct Calls {
    const SeamMemory *memory;
    Element at[ARRAY_COUNT];
    size_t count;
    bool is_changing;
} Calls;

/* The three arrays change one after the other, so they are lined up from their outer ends. */
static Calls find_calls(const BashVm *vm) {
    static const char *const names[ARRAY_COUNT] = {"FUNCNAME", "BASH_SOURCE", "BASH_LINENO"};
    Calls calls = {.memory = vm->memory};
    Element outer[ARRAY_COUNT] = {0};
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        const uintptr_t array =
            word_at(vm->memory, shell_bash_variable(vm, names[i]), VARIABLE_VALUE);
        const uintptr_t head = word_at(vm->memory, array, vm->bash->array_head);
        if (!head || !READ(vm->memory, head, &outer[i]) || outer[i].index != -1) {
            return calls;
        }
    }
    for (LoopCheck loop = {0}; calls.count < SHELL_MAX_DEPTH; calls.count++) {
        size_t found = 0;
        for (size_t i = 0; i < ARRAY_COUNT; i++) {
            found += READ(vm->memory, outer[i].previous, &outer[i]) && outer[i].index >= 0;
        }
        if (found < ARRAY_COUNT || is_looping(&loop, outer[NAMES].previous)) {
            calls.is_changing = found > 0;
            break;
        }
        memcpy(calls.at, outer, sizeof outer);
    }
    return calls;
}

/* Reads the next call outward, and returns the line that made it. */
static int64_t take_call(Calls *calls, char name[SHELL_NAME_SIZE], char file[SHELL_PATH_SIZE]) {
    char digits[32];
    int64_t line = 0;
    read_string(calls->memory, calls->at[NAMES].value, name, SHELL_NAME_SIZE);
    read_string(calls->memory, calls->at[FILES].value, file, SHELL_PATH_SIZE);
    read_string(calls->memory, calls->at[LINES].value, digits, sizeof digits);
    for (const char *digit = digits; *digit >= '0' && *digit <= '9' && line <= INT32_MAX; digit++) {
        line = 10 * line + *digit - '0';
    }
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        READ(calls->memory, calls->at[i].next, &calls->at[i]);
    }
    calls->count--;
    return line;
}

/* What runs start-up files, -c and the prompt. A script has a call of its own only after those. */
static void push_root(const BashVm *vm, SeamWalk *walk, int64_t line, char file[SHELL_PATH_SIZE]) {
    const SeamMemory *memory = walk->memory;
    if (VALUE(shell_script_filename)) {
        read_string(memory, (uintptr_t)VALUE(shell_script_filename), file, SHELL_PATH_SIZE);
        shell_push(walk, define_file(file), 0);
    } else {
        shell_push_root(walk, find_command(vm), "bash", line);
    }
}

void shell_bash_walk(const Bash *bash, SeamWalk *walk) {
    const BashVm *vm = &(BashVm){walk->memory, bash};
    char name[SHELL_NAME_SIZE];
    char file[SHELL_PATH_SIZE];
    const char *command = VALUE(command_execution_string);
    Calls calls = find_calls(vm);
    if (calls.count == 0 && !VALUE(shell_initialized) && !VALUE(shell_script_filename) &&
        !command) {
        return;
    }
    /* bash puts line_number back before it waits, and last of all when a function returns. */
    int64_t line = VALUE(waiting_for_child) ? VALUE(line_number_for_err_trap) : VALUE(line_number);
    line = calls.is_changing || count_unfinished_entries(vm) != 0 ? 0 : line;
    for (bool is_innermost = true; calls.count > 0; is_innermost = false) {
        const int64_t calling_line = take_call(&calls, name, file);
        if (calls.count == 0 && calling_line == 0 && strcmp(name, "main") == 0) {
            shell_push(walk, define_file(file), line);
            return;
        }
        const bool has_begun = !is_innermost || line != calling_line || !walk->interrupted;
        shell_push(
            walk, strcmp(name, "source") == 0 ? define_file(file) : define_function(vm, name, file),
            has_begun ? line : 0);
        line = calling_line;
    }
    push_root(vm, walk, line, file);
}

SeamFunction shell_bash_callee(const BashVm *vm) {
    const SeamMemory *memory = vm->memory;
    const Variable *function = VALUE(this_shell_function);
    if (!function || count_unfinished_entries(vm) != 1) {
        return 0;
    }
    char name[SHELL_NAME_SIZE];
    char file[SHELL_PATH_SIZE];
    read_string(memory, read_word(memory, (uintptr_t)&function->name), name, sizeof name);
    read_string(memory,
                word_at(memory, look_up(memory, VALUE(shell_function_defs), name), DEFINITION_FILE),
                file, sizeof file);
    return define_function(vm, name, file);
}

bool shell_bash_recognize(Bash *bash, const SeamModule *module) {
    const SeamMemory *memory = module_memory(module);
    const uintptr_t variable = module_address(module, "dist_version");
    char version[16];
    if (!variable || !seam_module_symbol(module, "global_variables")) {
        return false;
    }
    read_string(memory, read_word(memory, variable), version, sizeof version);
    bool is_known =
        strlen(version) == 3 && strcmp(version, "5.1") >= 0 && strcmp(version, "5.3") <= 0;

#define LOAD(Type, name) is_known = is_known && (bash->name = seam_module_symbol(module, #name));
    BASH_GLOBALS(LOAD)
    bash->executing_funsub = seam_module_symbol(module, "executing_funsub");
    bash->start = is_known ? module->start : 0;
    bash->array_head = strcmp(version, "5.1") == 0 ? ARRAY_HEAD_IN_5_1 : ARRAY_HEAD;

    shell_register(module, "bash", version, is_known);
    if (!is_known) {
        seam_warn("This bash gives time per command only: Seam reads bash " BASH_RELEASES ".");
    }
    return true;
}
