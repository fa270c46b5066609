#include "functions.h"

#include <string.h>

#include "definitions.h"

enum { FUNCTION_ALIGNMENT = 16 };

bool gcl_functions_prepare(GclTables *tables) {
    tables->functions = gcl_map_create(&tables->function_map, sizeof *tables->functions);
    return tables->functions != NULL;
}

GclFunction *gcl_function_at(GclTables *tables, size_t index) {
    return index < tables->function_map.count ? &tables->functions[index] : NULL;
}

static GclFunction *find(GclTables *tables, uintptr_t address) {
    return gcl_function_at(tables, (size_t)gcl_map_find(&tables->function_map, address) - 1);
}

static GclFunction *add(GclTables *tables, GclKind kind, GclCode code) {
    GclFunction *function =
        gcl_function_at(tables, (size_t)gcl_map_add(&tables->function_map, code.start) - 1);
    if (function) {
        function->kind = kind;
        function->code = code;
    }
    return function;
}

/* Code can wait for its name, and what lay there before must not take its samples meanwhile. */
static void unload_overlapping(GclTables *tables, const GclCode *code) {
    for (GclFunction *old = tables->functions; old < tables->functions + tables->function_map.count;
         old++) {
        if (old->kind == GCL_LOADED && old->code.start < code->end && code->start < old->code.end) {
            old->kind = GCL_FREED;
            if (old->is_named) {
                seam_code_unload(old->code.start);
            }
        }
    }
}

static GclFunction *find_loaded(const Vm *vm, const GclCode *code) {
    GclFunction *function = find(&vm->process->tables, code->start);
    const bool is_known = function && function->kind == GCL_LOADED;
    if (is_known && function->checked == vm->process->epoch) {
        return function;
    }
    const uint64_t hash = gcl_code_hash(vm, code);
    if (!is_known || function->hash != hash ||
        (function->symbol && function->symbol != gcl_definitions_find(vm, code->start).symbol)) {
        unload_overlapping(&vm->process->tables, code);
        function = add(&vm->process->tables, GCL_LOADED, *code);
    }
    if (function) {
        function->code = *code;
        function->hash = hash;
        function->checked = vm->process->epoch;
    }
    return function;
}

GclFunction *gcl_function_of_frame(const Vm *vm, const SeamNativeFrame *frame) {
    GclCode code = {.start = frame->function};
    if (!frame->function && gcl_code_at(vm, frame->pc, &code)) {
        return find_loaded(vm, &code);
    }
    /* Assembly, such as GMP's, has no known start. seam.lisp adds its pieces up by name. */
    code.start = frame->function ? frame->function : frame->pc & -(uintptr_t)FUNCTION_ALIGNMENT;
    GclFunction *function = find(&vm->process->tables, code.start);
    const bool is_linked =
        code.start >= vm->process->image.start && code.start < vm->process->image.end;
    return function ? function
                    : add(&vm->process->tables, is_linked ? GCL_LINKED : GCL_FOREIGN, code);
}

GclFunction *gcl_function_of_symbol(const Vm *vm, uintptr_t symbol, uint32_t sample) {
    GclFunction *function = find(&vm->process->tables, symbol);
    GclName name;
    if (function && function->checked == sample) {
        return function;
    }
    if (!gcl_read_name(vm, symbol, &name)) {
        return NULL;
    }
    if (!function || strcmp(function->name.text, name.text) != 0 ||
        strcmp(function->name.package, name.package) != 0) {
        function = add(&vm->process->tables, GCL_INTERPRETED, (GclCode){.start = symbol});
    }
    if (function) {
        function->name = name;
        function->checked = sample;
    }
    return function;
}
