#include "objects.h"

#include <string.h>

enum {
    /* An object's first word, unless it is a cons. */
    HEADER_IS_PRESENT = 1,
    HEADER_IS_MARKED = 2, /* the collector sets this in a cdr too */
    HEADER_IS_FREE = 4,
    HEADER_TYPE_SHIFT = 8,
    HEADER_TYPE_MASK = 31,
    /* Ends a visit that a list in the middle of a change has led astray. */
    MOST_READS = 1 << 22,
};

/* A small integer is not an address, but its value plus this. */
#define FIXNUM_ZERO UINT64_C(0xa000000000000000)

typedef struct Package {
    uintptr_t header;
    uintptr_t name;
    uintptr_t lists[4];
    uintptr_t buckets[2]; /* lists of the internal symbols, and of the external */
    int32_t bucket_count[2];
    int32_t symbol_count[2];
    uintptr_t next;
} Package;

typedef struct Visit {
    const Vm *vm;
    GclSymbolVisitor *visit;
    void *context;
    size_t reads;
} Visit;

static unsigned type_of(uintptr_t header) {
    const bool is_typed = (header & (HEADER_IS_PRESENT | HEADER_IS_FREE)) == HEADER_IS_PRESENT;
    return is_typed ? header >> HEADER_TYPE_SHIFT & HEADER_TYPE_MASK : 0;
}

/* `to` starts with a header. Returns the type, or zero. */
static unsigned read_object(const Vm *vm, uintptr_t object, void *to, size_t size) {
    const bool may_be_address = object >= vm->process->image.end && (intptr_t)object > 0;
    return may_be_address && vm->memory->read(vm->memory, object, to, size)
               ? type_of(*(uintptr_t *)to)
               : 0;
}

bool gcl_read_symbol(const Vm *vm, uintptr_t object, GclSymbol *symbol) {
    return read_object(vm, object, symbol, sizeof *symbol) == GCL_SYMBOL;
}

GclType gcl_read_compiled(const Vm *vm, uintptr_t object, GclCompiled *function) {
    const unsigned type = read_object(vm, object, function, sizeof *function);
    return type >= GCL_STACK_FUNCTION && type <= GCL_VECTOR_CLOSURE ? type : GCL_NO_TYPE;
}

bool gcl_read_cons(const Vm *vm, uintptr_t object, GclCons *cons) {
    if (object == vm->process->image.nil || !READ(vm->memory, object, cons)) {
        return false;
    }
    cons->cdr &= ~(uintptr_t)HEADER_IS_MARKED;
    return !(cons->cdr & HEADER_IS_PRESENT);
}

uintptr_t gcl_string_text(const Vm *vm, uintptr_t object, size_t *length) {
    GclSymbol string;
    const unsigned type = read_object(vm, object, &string, offsetof(GclSymbol, function));
    const bool has_text = (type == GCL_STRING || type == GCL_SYMBOL) && string.length >= 0;
    *length = has_text ? (size_t)string.length : 0;
    return has_text ? string.text : 0;
}

static bool read_text(const Vm *vm, uintptr_t object, char *text, size_t capacity) {
    size_t length = 0;
    const uintptr_t address = gcl_string_text(vm, object, &length);
    length = length < capacity ? length : capacity - 1;
    const bool was_read = address && vm->memory->read(vm->memory, address, text, length);
    text[was_read ? length : 0] = '\0';
    return was_read;
}

bool gcl_read_name(const Vm *vm, uintptr_t object, GclName *name) {
    GclSymbol symbol;
    Package package;
    name->package[0] = name->text[0] = '\0';
    if (!gcl_read_symbol(vm, object, &symbol)) {
        return false;
    }
    if (read_object(vm, symbol.package, &package, sizeof package) == GCL_PACKAGE) {
        read_text(vm, package.name, name->package, sizeof name->package);
    }
    return read_text(vm, object, name->text, sizeof name->text);
}

int gcl_small_integer(uintptr_t object) {
    return object - FIXNUM_ZERO <= INT32_MAX ? (int)(object - FIXNUM_ZERO) : -1;
}

static void visit_buckets(Visit *visit, uintptr_t buckets, int32_t count) {
    const Vm *vm = visit->vm;
    for (int32_t i = 0; i < count && visit->reads < MOST_READS; i++, visit->reads++) {
        GclCons cons = {.cdr = read_word(vm->memory, buckets + i * sizeof(uintptr_t))};
        while (gcl_read_cons(vm, cons.cdr, &cons) && ++visit->reads < MOST_READS) {
            GclSymbol symbol;
            if (gcl_read_symbol(vm, cons.car, &symbol)) {
                visit->visit(vm, cons.car, &symbol, visit->context);
            }
        }
    }
}

size_t gcl_visit_symbols(const Vm *vm, uintptr_t package, GclSymbolVisitor *visit, void *context) {
    Visit state = {.vm = vm, .visit = visit, .context = context};
    Package fields = {.next =
                          package ? package : read_word(vm->memory, vm->process->image.packages)};
    while (read_object(vm, fields.next, &fields, sizeof fields) == GCL_PACKAGE &&
           ++state.reads < MOST_READS) {
        visit_buckets(&state, fields.buckets[0], fields.bucket_count[0]);
        visit_buckets(&state, fields.buckets[1], fields.bucket_count[1]);
        fields.next = package ? 0 : fields.next;
    }
    return state.reads;
}
