#include "functions.h"

#include "kit/cache.h"
#include "objects.h"
#include "ops.h"

enum { NAME_SIZE = 256, PATH_SIZE = 1024, LONGEST_SOURCE = 1 << 20 };

static const char eval_title[] = "(eval)";

/* Perl numbers the file of each eval, which would split code that is evaluated again and again. */
static SeamFunctionInfo describe(const Vm *vm, uintptr_t file_address, char file[PATH_SIZE]) {
    read_string(vm->memory, file_address, file, PATH_SIZE);
    const bool is_eval = strncmp(file, "(eval ", strlen("(eval ")) == 0;
    const bool is_title = is_eval || strcmp(file, "-e") == 0 || strcmp(file, "-") == 0;
    return (SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                              .file = is_eval ? eval_title : file,
                              .language = PERL_ADAPTER_NAME,
                              .source = is_title ? SEAM_NO_SOURCE : 0};
}

__attribute__((noinline)) static SeamFunction define_sub(const Vm *vm, const Code *code) {
    const Name name = perl_code_name(vm, code);
    char own[NAME_SIZE];
    char package[NAME_SIZE];
    char file[PATH_SIZE];
    perl_key_copy(vm, name.key, own, sizeof own);
    perl_key_copy(vm, perl_stash_key(vm, name.stash), package, sizeof package);
    SeamFunctionInfo info = {.size = sizeof info, .native = code->root};
    if (!(code->flags & CODE_IS_XS)) {
        const Extent extent = perl_tree_extent(vm, code->root);
        const uintptr_t first = extent.first_statement;
        info = describe(vm, first ? perl_statement_file(vm, first) : code->file, file);
        info.line = extent.first_line;
        info.last_line = extent.last_line;
        info.variant = extent.shape;
        info.object = code->root;
    }
    info.name = own[0] ? own : "__ANON__";
    info.prefix = package[0] ? package : NULL;
    info.separator = "::";
    return define_once(&info, info.native);
}

/*
 * The closures of a sub share its ops. Each can be given a name of its own, in a glob that is freed
 * with it. For other subs the glob's address will do, which spares three cache misses a frame.
 */
SeamFunction perl_sub_function(const Vm *vm, const Code *code) {
    const bool is_closure = code->flags & CODE_IS_CLOSURE;
    const Name name = is_closure ? perl_code_name(vm, code) : (Name){code->name, code->stash};
    const uintptr_t hash = is_closure ? word_at(vm, name.key, 0) : name.key;
    return CACHED(KEY(code->root, code->sequence, hash, name.stash), define_sub(vm, code));
}

/* "(top level Cart::Item)" for "Cart/Item.pm". Any other file is left for Seam to name. */
static void name_top_level(const Vm *vm, uintptr_t module, StringBuffer *name) {
    char path[NAME_SIZE];
    const size_t length = text_copy(vm->memory, perl_string_text(vm, module), path, sizeof path);
    const size_t stem = length - strlen(".pm");
    buffer_add(name, PERL_TOP_LEVEL);
    if (stem >= sizeof path - strlen(".pm") || strcmp(path + stem, ".pm") != 0 ||
        strchr("./", path[0])) {
        return;
    }
    name->letters[name->length - 1] = ' ';
    for (size_t i = 0; i < stem; i++) {
        buffer_add(name, path[i] == '/' ? "::" : (const char[]){path[i], '\0'});
    }
    buffer_add(name, ")");
}

static void describe_eval(const Vm *vm, uintptr_t string, SeamFunctionInfo *info) {
    Text text = perl_string_text(vm, string);
    text.length -= strlen("\n;"); /* which Perl has added */
    if (text.length <= LONGEST_SOURCE) {
        const uint64_t key = text_key(vm->memory, text.length, text);
        info->source = CACHED(key, seam_source_define((const char *)text.start, text.length));
        info->source = info->source ? info->source : SEAM_NO_SOURCE;
        info->variant = (uint32_t)key;
    }
}

__attribute__((noinline)) static SeamFunction define_top_level(const Vm *vm, const Frame *frame,
                                                               uintptr_t statement) {
    char file[PATH_SIZE];
    StringBuffer name = {0};
    SeamFunctionInfo info = describe(vm, perl_statement_file(vm, statement), file);
    if (frame->kind == FRAME_EVAL) {
        buffer_add(&name, eval_title);
    } else {
        name_top_level(vm, frame->value, &name);
    }
    if (frame->kind == FRAME_EVAL && info.file == eval_title) {
        describe_eval(vm, frame->value, &info);
    }
    info.name = name.letters;
    info.object = statement;
    return define_once(&info, 0);
}

static uint64_t file_key(const Vm *vm, uintptr_t statement) {
    char file[PATH_SIZE];
    read_string(vm->memory, perl_statement_file(vm, statement), file, sizeof file);
    return key_add_string(statement, file);
}

SeamFunction perl_top_level_function(const Vm *vm, const Frame *frame) {
    const uintptr_t statement = frame->site.block ? frame->site.block : frame->site.statement;
    return CACHED(KEY(file_key(vm, statement), frame->kind, frame->value),
                  define_top_level(vm, frame, statement));
}

SeamFunction perl_sort_block_function(const Vm *vm, const Site *sort) {
    char file[PATH_SIZE];
    Op statement;
    if (!READ_OBJECT(vm, sort->statement, &statement)) {
        return 0;
    }
    SeamFunctionInfo info = describe(vm, perl_statement_file(vm, sort->statement), file);
    info.name = "(sort block)";
    info.line = statement.line;
    info.variant = CACHED(KEY(sort->op, statement.line), perl_tree_extent(vm, sort->op).shape);
    info.object = sort->op;
    return define_once(&info, 0);
}

/* These are the ops that can take long by themselves: the system's, and those of these names. */
static bool may_take_long(const Vm *vm, unsigned type) {
    static const char names[] = "match subst substcont regcomp trans transr split join sort "
                                "sprintf pack unpack crypt readline rcatline backtick glob "
                                "ghbyname ghbyaddr gpwnam gpwuid ggrnam ggrgid syscall lock";
    char name[32];
    op_text(vm, vm->perl->op_names, type, name, sizeof name);
    return (vm->perl->layout.op_open <= type && type <= vm->perl->layout.op_semctl) ||
           has_word(names, name);
}

bool perl_is_builtin(const Vm *vm, unsigned type) {
    return CACHED(KEY(vm->perl->op_names, type), 1 + may_take_long(vm, type)) > 1;
}

/* An op's description is often the keyword, as "printf" is for "prtf". Others are phrases. */
static SeamFunction define_builtin(const Vm *vm, const Op *op) {
    char name[32];
    op_text(vm, vm->perl->op_descriptions, op_type(op), name, sizeof name);
    if (name[strcspn(name, " <")]) {
        op_text(vm, vm->perl->op_names, op_type(op), name, sizeof name);
    }
    return seam_function_define(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                                    .name = name,
                                                    .prefix = "CORE",
                                                    .separator = "::",
                                                    .native = op->function});
}

SeamFunction perl_builtin_function(const Vm *vm, const Op *op) {
    return CACHED(KEY(op->function, op_type(op)), define_builtin(vm, op));
}
