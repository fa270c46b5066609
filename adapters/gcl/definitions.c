#include "definitions.h"

enum { MOST_PROPERTIES = 64 }; /* of one symbol */

typedef struct Found {
    GclDefinition definition;
    uintptr_t object;
    uintptr_t objects_name; /* which tells it from a later object at the same address */
    /* The lowest wins: CAR over FIRST, which share a C function, and either over a property. */
    uint32_t rank;
    uint32_t scan;
} Found;

bool gcl_definitions_prepare(GclTables *tables) {
    tables->definitions = gcl_map_create(&tables->definition_map, sizeof *tables->definitions);
    return tables->definitions != NULL;
}

static void consider(const Vm *vm, uintptr_t object, GclDefinition holder) {
    enum { RANK_OF_A_PROPERTY = 1 << 30 };
    GclCompiled function;
    GclSymbol symbol;
    holder.type = gcl_read_compiled(vm, object, &function);
    const bool is_closure =
        holder.type == GCL_VECTOR_CLOSURE ||
        (holder.type == GCL_CLOSURE && function.environment != vm->process->image.nil);
    if (!holder.type || (is_closure && holder.property)) {
        return;
    }
    if (gcl_read_symbol(vm, function.name, &symbol)) {
        holder = (GclDefinition){.symbol = function.name, .type = holder.type};
    } else if (!gcl_read_symbol(vm, holder.symbol, &symbol)) {
        return;
    }
    const uint32_t rank = (holder.property ? RANK_OF_A_PROPERTY : 0) + (uint32_t)symbol.length;
    const uint32_t number = gcl_map_find(&vm->process->tables.definition_map, function.code);
    Found *known =
        &vm->process->tables
             .definitions[number ? number
                                 : gcl_map_add(&vm->process->tables.definition_map, function.code)];
    if (known->scan == vm->process->tables.scan_count && known->object != object && is_closure) {
        *known = (Found){
            .scan =
                vm->process->tables.scan_count}; /* none of those that share the code can name it */
    } else if (known->scan != vm->process->tables.scan_count || rank < known->rank) {
        *known = (Found){holder, object, function.name, rank, vm->process->tables.scan_count};
    }
}

static void visit_symbol(const Vm *vm, uintptr_t object, const GclSymbol *symbol, void *reads) {
    GclCons key;
    GclCons value = {.cdr = symbol->properties};
    consider(vm, symbol->function, (GclDefinition){.symbol = object});
    for (int i = 0; i < MOST_PROPERTIES && gcl_read_cons(vm, value.cdr, &key) &&
                    gcl_read_cons(vm, key.cdr, &value);
         i++) {
        consider(vm, value.car, (GclDefinition){.symbol = object, .property = key.car});
        ++*(size_t *)reads;
    }
}

size_t gcl_definitions_scan(const Vm *vm) {
    size_t property_reads = 0;
    vm->process->tables.scan_count++;
    const size_t symbol_reads = gcl_visit_symbols(vm, 0, visit_symbol, &property_reads);
    return symbol_reads + property_reads;
}

GclDefinition gcl_definitions_find(const Vm *vm, uintptr_t start) {
    const uint32_t number = gcl_map_find(&vm->process->tables.definition_map, start);
    const Found *found = &vm->process->tables.definitions[number];
    GclCompiled function;
    const bool holds = number && gcl_read_compiled(vm, found->object, &function) &&
                       function.code == start && function.name == found->objects_name;
    return holds ? found->definition : (GclDefinition){0};
}
