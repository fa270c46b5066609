#include "zsh.h"

#include "kit/cache.h"
#include "language.h"

/* The value of one of zsh's variables. */
#define VALUE(name) PEEK(vm->memory, vm->zsh->name)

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

/* The address of a parameter's value, or zero. */
static uintptr_t find_parameter(const ZshVm *vm, const char *key) {
    enum { HASH_FACTOR = 33 }; /* of zsh's `hasher` */
    Table table;
    if (!VALUE(realparamtab) || !READ(vm->memory, VALUE(realparamtab), &table) ||
        table.bucket_count <= 0) {
        return 0;
    }
    uint32_t hash = 0;
    for (const char *letter = key; *letter; letter++) {
        hash = hash * HASH_FACTOR + (uint8_t)*letter;
    }
    const uintptr_t parameter = shell_find_entry(
        vm->memory, table.buckets + hash % (uint32_t)table.bucket_count * sizeof(uintptr_t), key);
    return parameter ? read_word(vm->memory, parameter + PARAMETER_VALUE) : 0;
}

/* zsh has its version only in a parameter, which it sets some time after it starts. */
static bool is_readable(const ZshVm *vm) {
    char version[32] = "";
    const uintptr_t value =
        vm->zsh->version == VERSION_UNREAD ? find_parameter(vm, "ZSH_VERSION") : 0;
    if (value) {
        read_string(vm->memory, value, version, sizeof version);
    }
    if (version[0]) {
        const bool is_known = strncmp(version, "5.8", 3) == 0 || strncmp(version, "5.9", 3) == 0;
        vm->zsh->version = is_known ? VERSION_KNOWN : VERSION_UNKNOWN;
        shell_register(&(SeamModule){.start = vm->zsh->start, .end = vm->zsh->end}, "zsh", version,
                       false);
        if (!is_known) {
            seam_warn("This zsh gives time per command only: Seam reads zsh " ZSH_RELEASES ".");
        }
    }
    return vm->zsh->version == VERSION_KNOWN;
}

/* zsh stores some bytes of UTF-8 as a marker and the byte with one bit flipped. */
enum { META = 0x83, FLIPPED_BIT = 0x20 };

static void read_text(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity) {
    read_string(memory, address, to, capacity);
    for (const char *from = to; *from; from++) {
        *to++ = (char)((uint8_t)*from == META && from[1] ? *++from ^ FLIPPED_BIT : *from);
    }
    *to = '\0';
}

static ShellCommand find_command(const ZshVm *vm) {
    const uintptr_t text = find_parameter(vm, "ZSH_EXECUTION_STRING");
    return (ShellCommand){"[zsh -c]", (const char *)text};
}

static bool is_invocation(const ZshVm *vm, const char *name) {
    char invocation[SHELL_PATH_SIZE];
    read_string(vm->memory, (uintptr_t)VALUE(invocation), invocation, sizeof invocation);
    return strcmp(name, invocation) == 0;
}

static SeamFunction define_function(const ZshVm *vm, const Call *call, const char *name,
                                    const char *file) {
    const uint32_t line = (uint64_t)call->first_line <= INT32_MAX ? call->first_line : 0;
    /* On its first call, an autoloaded function has no file until zsh has read that. */
    if (!call->file && line == 0) {
        return shell_define(name, "", 0, SEAM_LATER_SOURCE);
    }
    /* Code that is in no file has the shell's name for one. */
    return file[0] && strcmp(file, "zsh") != 0 && !is_invocation(vm, file)
               ? shell_define(name, file, line, 0)
               : shell_define_without_file(vm->memory, find_command(vm), name, line);
}

/* Zero if it cannot be read. A call that may be unfinished can only be of a known function. */
static SeamFunction define_call(const ZshVm *vm, const Call *call, bool may_be_unfinished) {
    char name[SHELL_NAME_SIZE];
    char file[SHELL_PATH_SIZE];
    read_text(vm->memory, call->file, file, sizeof file);
    if (call->kind != CALL_FUNCTION) {
        return file[0] ? shell_define("", file, 0, 0) : 0;
    }
    read_text(vm->memory, call->name, name, sizeof name);
    const uint64_t place = KEY((uintptr_t)vm->zsh->funcstack, call->first_line, !call->file);
    return CACHED(key_add_string(key_add_string(place, name), file),
                  name[0] && !may_be_unfinished ? define_function(vm, call, name, file) : 0);
}

/* What runs start-up files, and then the script, -c or the prompt. */
static void push_root(const ZshVm *vm, SeamWalk *walk, int64_t line) {
    const SeamMemory *memory = walk->memory;
    const ShellCommand command = find_command(vm);
    char script[SHELL_PATH_SIZE];
    read_text(memory, (uintptr_t)VALUE(posixzero), script, sizeof script);
    if (script[0] && !command.text && !is_invocation(vm, script)) {
        shell_push(walk, shell_define("", script, 0, 0), line);
    } else {
        shell_push_root(walk, command, "zsh", line);
    }
}

/* While a function is being entered or left, `lineno` is still its caller's. */
static bool is_between_calls(const ZshVm *vm, const SeamWalk *walk) {
    for (size_t i = 0;
         i < walk->native_count && walk->native[i].function != (uintptr_t)vm->zsh->execlist; i++) {
        if (walk->native[i].function == (uintptr_t)vm->zsh->doshfunc) {
            return true;
        }
    }
    return false;
}

/*
 * `doshfunc` links a function's call before it sets the file and the first line, and the compiler
 * leaves the kind and the calling line for later too. Until then they are stale.
 */
static bool may_be_unfinished(const ZshVm *vm, const SeamWalk *walk, bool is_between) {
    return is_between ||
           (walk->native_count > 0 && walk->native[0].function == (uintptr_t)vm->zsh->doshfunc);
}

/* A sourced file's call has one string for its name and its file. */
static bool is_finished(const ZshVm *vm, const Call *call) {
    return call->kind == CALL_FUNCTION ? define_call(vm, call, true) != 0
                                       : call->name == call->file;
}

static void push_call(const ZshVm *vm, SeamWalk *walk, const Call *call, int64_t line) {
    const bool is_sane = line >= 0 && line <= INT32_MAX && (uint64_t)call->first_line <= INT32_MAX;
    shell_push(walk, define_call(vm, call, false), is_sane ? call->first_line + line : 0);
}

void shell_zsh_walk(Zsh *zsh, SeamWalk *walk) {
    const ZshVm *vm = &(ZshVm){walk->memory, zsh};
    const SeamMemory *memory = walk->memory;
    if (!is_readable(vm)) {
        return;
    }
    int64_t line = VALUE(lineno);
    Call call = {.outer = VALUE(funcstack)};
    LoopCheck loop = {0};
    for (size_t i = 0; i < SHELL_MAX_DEPTH && call.outer && READ(memory, call.outer, &call); i++) {
        if (is_looping(&loop, call.outer)) {
            shell_push(walk, 0, 0);
            return;
        }
        const bool is_between = i == 0 && line == call.calling_line && is_between_calls(vm, walk);
        if (i == 0 && may_be_unfinished(vm, walk, is_between) && !is_finished(vm, &call)) {
            line = is_between ? line : 0;
            continue;
        }
        /* The lines of an eval are in no file, so its time goes to the line that has it. */
        if (call.kind != CALL_EVAL) {
            push_call(vm, walk, &call, is_between ? 0 : line);
        }
        line = call.calling_line;
    }
    push_root(vm, walk, line);
}

SeamFunction shell_zsh_callee(const ZshVm *vm, size_t *depth) {
    Call call;
    if (!READ(vm->memory, VALUE(funcstack), &call) || !is_readable(vm)) {
        return 0;
    }
    for (Call outer = call; READ(vm->memory, outer.outer, &outer);) {
        *depth += outer.kind == CALL_FUNCTION;
    }
    return define_call(vm, &call, false);
}

bool shell_zsh_recognize(Zsh *zsh, const SeamModule *module) {
    bool is_zsh = seam_module_symbol(module, "addwrapper") != NULL;
#define LOAD(Type, name) is_zsh = is_zsh && (zsh->name = seam_module_symbol(module, #name));
    ZSH_GLOBALS(LOAD)
    if (is_zsh) {
        zsh->start = module->start;
        zsh->end = module->end;
        shell_register(module, "zsh", NULL, true);
    }
    return is_zsh;
}
