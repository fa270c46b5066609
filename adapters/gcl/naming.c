#include "naming.h"

#include <string.h>

#include "definitions.h"
#include "language.h"

/* Work is reckoned, not timed, so that a busy machine gets its names as soon as an idle one. */
enum {
    SHARE_OF_TIME = 100,
    MOST_DEBT = 20 * 1000 * 1000, /* nanoseconds, like the two costs */
    COST_OF_A_READ = 80,
    COST_OF_A_BYTE = 2,
    DEEPEST_NESTING = 4, /* of local functions, which may also call each other in a ring */
};

SeamFunction gcl_name_handle(GclFunction *function) {
    if (!function->handle) {
        const bool has_name = function->name.text[0] != '\0';
        function->handle = seam_function_define(
            &(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                .name = function->name.text,
                                .prefix = function->name.package,
                                .separator = GCL_SEPARATOR,
                                .language = GCL_ADAPTER_NAME,
                                .variant = has_name ? 0 : (uint32_t)function->code.start});
    }
    return function->handle;
}

/* Adds "/part", if there is one and it fits. */
static void add_part(GclName *name, const char *part) {
    const size_t length = strlen(name->text);
    if (part && length + 1 + strlen(part) < sizeof name->text) {
        stpcpy(stpcpy(name->text + length, "/"), part);
    }
}

static bool name_by_definition(const Vm *vm, uintptr_t start, GclName *name) {
    const GclDefinition definition = gcl_definitions_find(vm, start);
    GclName property;
    if (!gcl_read_name(vm, definition.symbol, name)) {
        return false;
    }
    add_part(name, gcl_read_name(vm, definition.property, &property) ? property.text : NULL);
    return true;
}

/* ---- The executable's code ---- */

/* A special form is F and its name, as in Fif. */
static bool is_evaluator(const char *name) {
    const bool is_special_form = name[0] == 'F' && name[1] >= 'a' && name[1] <= 'z';
    return is_special_form || strcmp(name, "eval") == 0 || strcmp(name, "lambda_bind") == 0 ||
           strcmp(name, "bind_var") == 0 || strcmp(name, "let_bind") == 0 ||
           strcmp(name, "letA_bind") == 0 || strcmp(name, "setq") == 0;
}

/* Lisp's compiler numbers each file's functions, as in LC12, and a profile would merge them. */
static bool is_numbered(const char *name) {
    return name[0] == 'L' && strpbrk(name, "0123456789");
}

static bool name_linked(const Vm *vm, GclFunction *function) {
    GclName *name = &function->name;
    SeamRole role = {.layer = SEAM_LAYER_RUNTIME};
    if (name_by_definition(vm, function->code.start, name)) {
        role.is_builtin = strcmp(name->package, "COMPILER") != 0;
        role.layer = role.is_builtin ? SEAM_LAYER_RUNTIME : SEAM_LAYER_COMPILER;
    } else {
        gcl_image_name(vm, function->code.start, name->text, sizeof name->text);
        function->interprets = is_evaluator(name->text);
        role.layer = function->interprets ? SEAM_LAYER_SCRIPT : role.layer;
        role.layer = strcmp(name->text, "GBC") == 0 ? SEAM_LAYER_GC : role.layer;
        if (!name->text[0] || is_numbered(name->text)) {
            return true;
        }
    }
    return seam_symbol_define(&(SeamSymbol){.size = sizeof(SeamSymbol),
                                            .start = function->code.start,
                                            .name = name->text,
                                            .prefix = name->package,
                                            .separator = GCL_SEPARATOR,
                                            .role = role});
}

/* ---- Loaded code ---- */

/* GCL wraps a function whose proclaimed types it can pass unboxed, and names the wrapper. */
static bool is_wrapper(const Vm *vm, const GclCode *code) {
    return gcl_definitions_find(vm, code->start).type == GCL_STACK_FUNCTION &&
           !gcl_code_checks_stack(vm, code);
}

/* A lambda or a local function goes by the named function that it is written in. */
static void name_by_user(const Vm *vm, GclFunction *function) {
    GclCode user = function->code;
    const char *part = NULL;
    size_t work = 0;
    for (int depth = 0; depth < DEEPEST_NESTING; depth++) {
        const GclCode used = user;
        const GclUse use = gcl_code_user(vm, &used, &user, &work);
        if (use == GCL_UNUSED) {
            break;
        }
        if (!part && !is_wrapper(vm, &user)) {
            part = use == GCL_CALLED ? "local" : "lambda";
        }
        if (name_by_definition(vm, user.start, &function->name)) {
            add_part(&function->name, part);
            break;
        }
    }
    vm->process->tables.naming.debt += (int64_t)work * COST_OF_A_BYTE;
}

static bool name_loaded(const Vm *vm, GclFunction *function) {
    const GclCode *code = &function->code;
    SeamCodeInfo info = {.size = sizeof info,
                         .start = code->start,
                         .length = code->end - code->start,
                         .flags = SEAM_CODE_LATE};
    function->symbol = gcl_definitions_find(vm, code->start).symbol;
    const bool has_symbol = name_by_definition(vm, code->start, &function->name);
    if (!has_symbol && gcl_code_is_link(vm, code)) {
        info.name = strcpy(function->name.text, "(link)");
        return seam_code_load(&info);
    }
    if (!has_symbol) {
        name_by_user(vm, function);
    }
    info.function = gcl_name_handle(function);
    return info.function && seam_code_load(&info);
}

/* ---- When ---- */

static void scan(const Vm *vm) {
    GclTables *tables = &vm->process->tables;
    tables->naming.debt += (int64_t)gcl_definitions_scan(vm) * COST_OF_A_READ;
    tables->naming.scanned_count = tables->function_map.count;
}

/* Returns false to try again later. */
static bool try_to_name(const Vm *vm, size_t index, bool is_urgent) {
    const GclNaming *naming = &vm->process->tables.naming;
    GclFunction *function = gcl_function_at(&vm->process->tables, index);
    if (function->kind == GCL_LOADED && function->checked != vm->process->epoch &&
        function->hash != gcl_code_hash(vm, &function->code)) {
        function->kind = GCL_FREED;
    }
    if (function->kind != GCL_LINKED && function->kind != GCL_LOADED) {
        return true;
    }
    /* That code has no symbol is known only from a scan since it first ran. */
    const bool is_known = function->kind == GCL_LINKED
                              ? naming->scanned_count > 0
                              : gcl_definitions_find(vm, function->code.start).symbol ||
                                    gcl_code_is_link(vm, &function->code);
    if (!is_known && naming->debt >= MOST_DEBT && !is_urgent) {
        return false;
    }
    if (!is_known && index >= naming->scanned_count) {
        scan(vm);
    }
    function->is_named =
        function->kind == GCL_LINKED ? name_linked(vm, function) : name_loaded(vm, function);
    return function->is_named;
}

static void name_functions(const Vm *vm, bool is_urgent) {
    GclTables *tables = &vm->process->tables;
    GclNaming *naming = &tables->naming;
    for (size_t i = naming->debt < MOST_DEBT || is_urgent ? naming->first_unnamed
                                                          : naming->first_untried;
         gcl_function_at(tables, i); naming->first_untried = ++i) {
        const bool is_done = gcl_function_at(tables, i)->is_named || try_to_name(vm, i, is_urgent);
        naming->first_unnamed += is_done && i == naming->first_unnamed;
    }
}

void gcl_name_some(const Vm *vm, int64_t passed) {
    int64_t *debt = &vm->process->tables.naming.debt;
    *debt = *debt > passed / SHARE_OF_TIME ? *debt - passed / SHARE_OF_TIME : 0;
    name_functions(vm, false);
}

void gcl_name_all(const Vm *vm) {
    name_functions(vm, true);
}
