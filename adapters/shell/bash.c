/* bash keeps its stack in the arrays FUNCNAME, BASH_SOURCE and BASH_LINENO, innermost first. */
#include <string.h>
#include <unistd.h>

#include "shell.h"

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

typedef struct Variable Variable;
struct Variable {
    const char *name;
    void *value;
    void *exported;
    Variable *(*refresh)(Variable *variable); /* called at each look-up */
};

/* clang-format off */
#define GLOBALS(X) \
    X(uintptr_t, global_variables) X(uintptr_t, shell_function_defs) X(int, line_number) \
    X(int, line_number_for_err_trap) X(int, waiting_for_child) X(int, variable_context) \
    X(int, funcnest) X(int, shell_initialized) X(char *, shell_script_filename) \
    X(char *, command_execution_string) X(Variable *, this_shell_function) X(char *, dollar_vars)
/* clang-format on */

static struct {
#define DECLARE(Type, name) Type const volatile *name; /* NOLINT(bugprone-macro-parentheses) */
    GLOBALS(DECLARE)
    const volatile int *executing_funsub; /* from 5.3 on */
    uintptr_t start;                      /* of its module, if that can be read */
    size_t array_head;
    Variable *(*refresh_funcname)(Variable *variable);
} bash;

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

static uintptr_t find_variable(const SeamMemory *memory, const char *name) {
    return look_up(memory, word_at(memory, PEEK(memory, bash.global_variables), CONTEXT_TABLE),
                   name);
}

static SeamFunction define_file(const char *file) {
    return shell_define("", file, 0, 0);
}

static ShellCommand find_command(const SeamMemory *memory) {
    return (ShellCommand){"[bash -c]", PEEK(memory, bash.command_execution_string)};
}

/*
 * For code that is in no file bash has two words. From 5.3 on, it also gives $0 if it has no
 * script.
 */
static bool is_no_file(const SeamMemory *memory, const char *file) {
    char zero[SHELL_PATH_SIZE] = "";
    if (bash.executing_funsub && !PEEK(memory, bash.shell_script_filename)) {
        read_string(memory, (uintptr_t)PEEK(memory, bash.dollar_vars), zero, sizeof zero);
    }
    return strcmp(file, "environment") == 0 || strcmp(file, "main") == 0 || strcmp(file, zero) == 0;
}

static SeamFunction define_function(const SeamMemory *memory, const char *name, const char *file) {
    const uintptr_t definition = look_up(memory, PEEK(memory, bash.shell_function_defs), name);
    uint32_t line = 0;
    if (definition) {
        READ(memory, definition + DEFINITION_LINE, &line);
    }
    return is_no_file(memory, file)
               ? shell_define_without_file(memory, find_command(memory), name, line)
               : shell_define(name, file, line, 0);
}

/*
 * A call makes its context first, and raises funcnest later. So does ${ ...; } with its own count.
 */
static int count_unfinished_entries(const SeamMemory *memory) {
    return PEEK(memory, bash.variable_context) - PEEK(memory, bash.funcnest) -
           (bash.executing_funsub ? PEEK(memory, bash.executing_funsub) : 0);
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
static Calls find_calls(const SeamMemory *memory) {
    static const char *const names[ARRAY_COUNT] = {"FUNCNAME", "BASH_SOURCE", "BASH_LINENO"};
    Calls calls = {.memory = memory};
    Element outer[ARRAY_COUNT] = {0};
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        const uintptr_t array = word_at(memory, find_variable(memory, names[i]), VARIABLE_VALUE);
        const uintptr_t head = word_at(memory, array, bash.array_head);
        if (!head || !READ(memory, head, &outer[i]) || outer[i].index != -1) {
            return calls;
        }
    }
    for (; calls.count < SHELL_MAX_DEPTH; calls.count++) {
        size_t found = 0;
        for (size_t i = 0; i < ARRAY_COUNT; i++) {
            found += READ(memory, outer[i].previous, &outer[i]) && outer[i].index >= 0;
        }
        if (found < ARRAY_COUNT) {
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
static void push_root(SeamWalk *walk, int64_t line, char file[SHELL_PATH_SIZE]) {
    const SeamMemory *memory = walk->memory;
    if (PEEK(memory, bash.shell_script_filename)) {
        read_string(memory, (uintptr_t)PEEK(memory, bash.shell_script_filename), file,
                    SHELL_PATH_SIZE);
        shell_push(walk, define_file(file), 0);
    } else {
        shell_push_root(walk, find_command(memory), "bash", line);
    }
}

static void push_calls(SeamWalk *walk) {
    const SeamMemory *memory = walk->memory;
    char name[SHELL_NAME_SIZE];
    char file[SHELL_PATH_SIZE];
    const char *command = PEEK(memory, bash.command_execution_string);
    Calls calls = find_calls(memory);
    if (calls.count == 0 && !PEEK(memory, bash.shell_initialized) &&
        !PEEK(memory, bash.shell_script_filename) && !command) {
        return;
    }
    /* bash puts line_number back before it waits, and last of all when a function returns. */
    int64_t line = PEEK(memory, bash.waiting_for_child)
                       ? PEEK(memory, bash.line_number_for_err_trap)
                       : PEEK(memory, bash.line_number);
    line = calls.is_changing || count_unfinished_entries(memory) != 0 ? 0 : line;
    for (bool is_innermost = true; calls.count > 0; is_innermost = false) {
        const int64_t calling_line = take_call(&calls, name, file);
        if (calls.count == 0 && calling_line == 0 && strcmp(name, "main") == 0) {
            shell_push(walk, define_file(file), line);
            return;
        }
        const bool has_begun = !is_innermost || line != calling_line || !walk->interrupted;
        shell_push(walk,
                   strcmp(name, "source") == 0 ? define_file(file)
                                               : define_function(memory, name, file),
                   has_begun ? line : 0);
        line = calling_line;
    }
    push_root(walk, line, file);
}

static void walk_calls(SeamWalk *walk, void *process) {
    SHELL_LOAD(bash, process);
    push_calls(walk);
    SHELL_STORE(bash, process);
}

static void walk_copy(SeamWalk *walk, void *state) {
    memcpy(&bash, state, sizeof bash);
    push_calls(walk);
}

const SeamRemoteWalker bash_remote_walker = {
    .name = "bash", .state_size = sizeof bash, .walk = walk_copy};

/* ---- Counting ---- */

/* A call looks FUNCNAME up just after it has made its context, and before it raises funcnest. */
static Variable *notice_call(Variable *variable) {
    if (count_unfinished_entries(&own_memory) == 1 && *bash.this_shell_function) {
        const SeamMemory *memory = &own_memory;
        const char *name = (*bash.this_shell_function)->name;
        const char *file = (const char *)word_at(
            memory, look_up(memory, *bash.shell_function_defs, name), DEFINITION_FILE);
        shell_count_call(define_function(memory, name, file ? file : ""), *bash.funcnest);
    }
    return bash.refresh_funcname ? bash.refresh_funcname(variable) : variable;
}

/* bash calls getpgrp as it sets up its jobs, which comes right after its variables. */
static pid_t hook_funcname(void) {
    Variable *variable = (Variable *)find_variable(&own_memory, "FUNCNAME");
    if (variable && variable->refresh != notice_call) {
        bash.refresh_funcname = variable->refresh;
        variable->refresh = notice_call;
    }
    return getpgrp();
}

void bash_count_calls(const SeamModule *module) {
    void *unused = NULL;
    if (module->start == bash.start) {
        seam_module_redirect(module, "getpgrp", (void *)hook_funcname, &unused);
    }
}

bool bash_recognize(const SeamModule *module, ShellProcess *process) {
    const SeamMemory *memory = module_memory(module);
    const uintptr_t variable = (uintptr_t)seam_module_symbol(module, "dist_version");
    char version[16];
    if (!variable || !seam_module_symbol(module, "global_variables")) {
        return false;
    }
    read_string(memory, read_word(memory, variable), version, sizeof version);
    bool is_known =
        strlen(version) == 3 && strcmp(version, "5.1") >= 0 && strcmp(version, "5.3") <= 0;
    SHELL_LOAD(bash, process);
#define LOAD(Type, name) is_known = is_known && (bash.name = seam_module_symbol(module, #name));
    GLOBALS(LOAD)
    bash.executing_funsub = seam_module_symbol(module, "executing_funsub");
    bash.start = is_known ? module->start : 0;
    bash.array_head = strcmp(version, "5.1") == 0 ? ARRAY_HEAD_IN_5_1 : ARRAY_HEAD;
    SHELL_STORE(bash, process);
    shell_register(module, "bash", version, is_known ? walk_calls : NULL, process, &bash);
    if (!is_known) {
        seam_warn("This bash gives time per command only: Seam reads bash " BASH_RELEASES ".");
    }
    return true;
}
