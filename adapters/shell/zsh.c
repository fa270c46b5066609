/* zsh keeps its stack in the list `funcstack`, innermost first. */
#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "shell.h"

enum { CALL_SOURCE, CALL_FUNCTION, CALL_EVAL };

typedef struct Call {
    uintptr_t outer;
    uintptr_t name;
    uintptr_t file;
    uintptr_t caller;
    int64_t first_line;   /* a function counts its lines from here */
    int64_t calling_line; /* as the outer call counts them */
    int kind;
} Call;

typedef struct Table {
    int bucket_count;
    int entry_count;
    uintptr_t buckets;
} Table;

enum { PARAMETER_VALUE = 24 };

typedef struct Wrapper Wrapper;
struct Wrapper {
    Wrapper *next;
    int flags;
    int (*run)(void *program, Wrapper *next, char *name); /* not zero: zsh is to go on with it */
    void *module;
};

/* clang-format off */
#define GLOBALS(X) \
    X(uintptr_t, funcstack) X(int64_t, lineno) X(char *, posixzero) X(uintptr_t, realparamtab) \
    X(char, execlist) X(char, doshfunc)
/* clang-format on */

static struct {
#define DECLARE(Type, name) Type const volatile *name; /* NOLINT(bugprone-macro-parentheses) */
    GLOBALS(DECLARE)
    int (*add_wrapper)(void *module, Wrapper *wrapper);
    char *const *invocation; /* as in ShellProcess */
    SeamModule module;
    enum { VERSION_UNREAD, VERSION_KNOWN, VERSION_UNKNOWN } version;
} zsh;

/* The address of a parameter's value, or zero. */
static uintptr_t find_parameter(const SeamMemory *memory, const char *key) {
    enum { HASH_FACTOR = 33 }; /* of zsh's `hasher` */
    Table table;
    if (!PEEK(memory, zsh.realparamtab) || !READ(memory, PEEK(memory, zsh.realparamtab), &table) ||
        table.bucket_count <= 0) {
        return 0;
    }
    uint32_t hash = 0;
    for (const char *letter = key; *letter; letter++) {
        hash = hash * HASH_FACTOR + (uint8_t)*letter;
    }
    const uintptr_t parameter = shell_find_entry(
        memory, table.buckets + hash % (uint32_t)table.bucket_count * sizeof(uintptr_t), key);
    return parameter ? read_word(memory, parameter + PARAMETER_VALUE) : 0;
}

/* zsh has its version only in a parameter, which it sets some time after it starts. */
static bool is_readable(const SeamMemory *memory) {
    char version[32] = "";
    const uintptr_t value =
        zsh.version == VERSION_UNREAD ? find_parameter(memory, "ZSH_VERSION") : 0;
    if (value) {
        read_string(memory, value, version, sizeof version);
    }
    if (version[0]) {
        const bool is_known = strncmp(version, "5.8", 3) == 0 || strncmp(version, "5.9", 3) == 0;
        zsh.version = is_known ? VERSION_KNOWN : VERSION_UNKNOWN;
        shell_register(&zsh.module, "zsh", version, NULL, NULL, NULL);
        if (!is_known) {
            seam_warn("This zsh gives time per command only: Seam reads zsh " ZSH_RELEASES ".");
        }
    }
    return zsh.version == VERSION_KNOWN;
}

/* zsh stores some bytes of UTF-8 as a marker and the byte with one bit flipped. */
static void read_text(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity) {
    enum { META = 0x83, FLIPPED_BIT = 0x20 };
    read_string(memory, address, to, capacity);
    for (const char *from = to; *from; from++) {
        *to++ = (char)((uint8_t)*from == META && from[1] ? *++from ^ FLIPPED_BIT : *from);
    }
    *to = '\0';
}

static ShellCommand find_command(const SeamMemory *memory) {
    const uintptr_t text = find_parameter(memory, "ZSH_EXECUTION_STRING");
    return (ShellCommand){"[zsh -c]", (const char *)text};
}

static bool is_invocation(const SeamMemory *memory, const char *name) {
    char invocation[SHELL_PATH_SIZE];
    read_string(memory, (uintptr_t)PEEK(memory, zsh.invocation), invocation, sizeof invocation);
    return strcmp(name, invocation) == 0;
}

static SeamFunction define_call(const SeamMemory *memory, const Call *call) {
    char name[SHELL_NAME_SIZE];
    char file[SHELL_PATH_SIZE];
    read_text(memory, call->file, file, sizeof file);
    if (call->kind != CALL_FUNCTION) {
        return file[0] ? shell_define("", file, 0, 0) : 0;
    }
    read_text(memory, call->name, name, sizeof name);
    const uint32_t line = (uint64_t)call->first_line <= INT32_MAX ? call->first_line : 0;
    if (!name[0]) {
        return 0;
    }
    /* On its first call, an autoloaded function has no file until zsh has read that. */
    if (!call->file && line == 0) {
        return shell_define(name, "", 0, SEAM_LATER_SOURCE);
    }
    /* Code that is in no file has the shell's name for one. */
    return file[0] && strcmp(file, "zsh") != 0 && !is_invocation(memory, file)
               ? shell_define(name, file, line, 0)
               : shell_define_without_file(memory, find_command(memory), name, line);
}

/* What runs start-up files, and then the script, -c or the prompt. */
static void push_root(SeamWalk *walk, int64_t line) {
    const SeamMemory *memory = walk->memory;
    const ShellCommand command = find_command(memory);
    char script[SHELL_PATH_SIZE];
    read_text(memory, (uintptr_t)PEEK(memory, zsh.posixzero), script, sizeof script);
    if (script[0] && !command.text && !is_invocation(memory, script)) {
        shell_push(walk, shell_define("", script, 0, 0), line);
    } else {
        shell_push_root(walk, command, "zsh", line);
    }
}

/* While a function is being entered or left, `lineno` is still its caller's. */
static bool is_between_calls(const SeamWalk *walk) {
    for (size_t i = 0;
         i < walk->native_count && walk->native[i].function != (uintptr_t)zsh.execlist; i++) {
        if (walk->native[i].function == (uintptr_t)zsh.doshfunc) {
            return true;
        }
    }
    return false;
}

static void push_calls(SeamWalk *walk) {
    const SeamMemory *memory = walk->memory;
    if (!is_readable(memory)) {
        return;
    }
    int64_t line = PEEK(memory, zsh.lineno);
    Call call = {.outer = PEEK(memory, zsh.funcstack)};
    for (size_t i = 0; i < SHELL_MAX_DEPTH && call.outer && READ(memory, call.outer, &call); i++) {
        line = i == 0 && line == call.calling_line && is_between_calls(walk) ? 0 : line;
        /* The lines of an eval are in no file, so its time goes to the line that has it. */
        if (call.kind != CALL_EVAL) {
            const bool is_sane =
                line >= 0 && line <= INT32_MAX && (uint64_t)call.first_line <= INT32_MAX;
            shell_push(walk, define_call(memory, &call), is_sane ? call.first_line + line : 0);
        }
        line = call.calling_line;
    }
    push_root(walk, line);
}

static void walk_calls(SeamWalk *walk, void *process) {
    SHELL_LOAD(zsh, process);
    zsh.invocation = process ? ((ShellProcess *)process)->invocation : zsh.invocation;
    push_calls(walk);
    SHELL_STORE(zsh, process);
}

static void walk_copy(SeamWalk *walk, void *state) {
    memcpy(&zsh, state, sizeof zsh);
    push_calls(walk);
}

const SeamRemoteWalker zsh_remote_walker = {
    .name = "zsh", .state_size = sizeof zsh, .walk = walk_copy};

static int count_call(void *program, Wrapper *next, char *name) {
    (void)program;
    (void)next;
    (void)name;
    const Call *call = (const Call *)*zsh.funcstack;
    if (call && is_readable(&own_memory)) {
        size_t depth = 0;
        for (const Call *outer = (const Call *)call->outer; outer;
             outer = (const Call *)outer->outer) {
            depth += outer->kind == CALL_FUNCTION;
        }
        shell_count_call(define_call(&own_memory, call), depth);
    }
    return 1;
}

/* zsh empties its list of wrappers as it sets itself up, and calls getrusage soon after. */
static int add_counter(int who, struct rusage *usage) {
    static uintptr_t blank_module[16]; /* zsh only counts in it, and looks at its flags */
    static Wrapper wrapper = {.run = count_call};
    if (!wrapper.module) {
        zsh.add_wrapper(blank_module, &wrapper);
    }
    return getrusage(who, usage);
}

void zsh_count_calls(const SeamModule *module) {
    void *unused = NULL;
    if (module->start == zsh.module.start) {
        seam_module_redirect(module, "getrusage", (void *)add_counter, &unused);
    }
}

bool zsh_recognize(const SeamModule *module, ShellProcess *process) {
    int (*add_wrapper)(void *module, Wrapper *wrapper) = seam_module_symbol(module, "addwrapper");
    bool is_zsh = add_wrapper != NULL;
    SHELL_LOAD(zsh, process);
#define LOAD(Type, name) is_zsh = is_zsh && (zsh.name = seam_module_symbol(module, #name));
    GLOBALS(LOAD)
    if (!is_zsh) {
        return false;
    }
    zsh.module = *module;
    zsh.add_wrapper = add_wrapper;
    zsh.invocation = &program_invocation_name;
    SHELL_STORE(zsh, process);
    shell_register(module, "zsh", NULL, walk_calls, process, &zsh);
    return true;
}
