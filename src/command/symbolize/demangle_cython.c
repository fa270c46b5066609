/*
 * Cython's names: a prefix for the kind of function, each scope as its length, its name and "_",
 * and the function's name. A `def` has a serial number before its name, unless that is zero. So
 * __pyx_pw_3geo_5Point_3area is the wrapper of geo.Point.area. Serial numbers count within a scope,
 * and go to a function's body, to its wrapper, and to its generator's body, in that order.
 */
#include "base/memory.h"
#include "base/span.h"
#include "symbolize/schemes.h"

#define WRAPPER_PREFIX "__pyx_pw_"
#define LAMBDA_PREFIX "__pyx_lambda_funcdef_"

typedef enum Numbering { NEVER, MAYBE, ALWAYS } Numbering;

typedef struct Kind {
    const char *prefix;
    const char *suffix; /* what the source calls it, after the name in the symbol */
    Numbering numbering;
    bool is_wrapper; /* the body of a `def` is one too, if the function is a `cpdef` */
    bool is_generator;
} Kind;

static const Kind kinds[] = {
    {WRAPPER_PREFIX, "", ALWAYS, true, false},
    {"__pyx_pf_", "", MAYBE, true, false},
    {"__pyx_f_", "", NEVER, false, false},
    {"__pyx_gb_", "", ALWAYS, false, true},
    {LAMBDA_PREFIX, "", NEVER, false, false},
    {"__pyx_getprop_", ".__get__", NEVER, true, false},
    {"__pyx_setprop_", ".__set__", NEVER, true, false},
    {"__pyx_tp_new_", ".__new__", NEVER, false, false},
    {"__pyx_tp_dealloc_", ".__dealloc__", NEVER, true, false},
};

typedef struct Parts {
    Span scopes; /* still mangled */
    uint64_t serial;
    const char *name;
} Parts;

/* Blank if no scope comes next, or nothing follows it. */
static Span take_scope(Span *rest) {
    Span after = *rest;
    uint64_t length = 0;
    if (!span_take_unsigned(&after, &length) || length == 0 || length >= span_size(after) ||
        after.start[length] != '_' || !after.start[length + 1]) {
        return (Span){0};
    }
    rest->start = after.start + length + 1;
    return (Span){after.start, after.start + length};
}

static Parts split_at(const char *text, const char *end_of_scopes) {
    Parts parts = {.scopes = {text, end_of_scopes}};
    Span rest = span_of(end_of_scopes);
    span_take_unsigned(&rest, &parts.serial);
    parts.name = rest.start;
    return parts;
}

/* The symbol of the wrapper with this number in the same scope, whose name has this `start`. */
static const char *find_wrapper(const Symbols *symbols, const Parts *parts, uint64_t serial,
                                const char *start) {
    OWNED_STRING wanted = memory_format(WRAPPER_PREFIX "%.*s%llu%s", (int)span_size(parts->scopes),
                                        parts->scopes.start, (unsigned long long)serial, start);
    ARRAY_EACH(symbol, &symbols->sorted) {
        const char *found = strstr(symbol->name, wanted);
        if (found && !is_digit(found[strlen(wanted)])) {
            return symbol->name;
        }
    }
    return NULL;
}

/*
 * "4read_line" is either the scope `read` and the name `line`, or the serial number 4 and the name
 * `read_line`. It is the second if a number is required, or if that function has a wrapper.
 */
static Parts split(const char *text, Numbering numbering, const Symbols *symbols) {
    Span rest = span_of(text);
    const char *last_scope = text;
    for (const char *start = text; take_scope(&rest).start; start = rest.start) {
        last_scope = start;
    }
    const Parts longer = split_at(text, rest.start);
    const Parts shorter = split_at(text, last_scope);
    if (numbering == NEVER || longer.serial || last_scope == text ||
        span_starts_with(rest, "lambda")) {
        return longer;
    }
    return numbering == ALWAYS || find_wrapper(symbols, &shorter, shorter.serial + 1, shorter.name)
               ? shorter
               : longer;
}

/* A function that has fused types is compiled once for each, as "__pyx_fuse_0_1" and its name. */
static const char *skip_specialization(const char *name) {
    Span rest = span_of(name);
    uint64_t index = 0;
    if (!span_take(&rest, "__pyx_fuse_") || !span_take_unsigned(&rest, &index)) {
        return name;
    }
    while (rest.start[0] == '_' && is_digit(rest.start[1])) {
        rest.start++;
        span_take_unsigned(&rest, &index);
    }
    return rest.start;
}

static const Kind *kind_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_starts_with(span_of(name), kinds[i].prefix)) {
            return &kinds[i];
        }
    }
    return NULL;
}

static char *join(Parts parts, const char *suffix) {
    Bytes name = {0};
    for (Span rest = span_of(parts.scopes.start); rest.start < parts.scopes.end;) {
        const Span scope = take_scope(&rest);
        bytes_format(&name, "%.*s.", (int)span_size(scope), scope.start);
    }
    bytes_format(&name, "%s%s", skip_specialization(parts.name), suffix);
    return name.items;
}

/* A generator's body is only called "generator3", but its wrapper has the number before its own. */
static char *name_generator(const Parts *body, const Symbols *symbols) {
    const char *symbol = find_wrapper(symbols, body, body->serial - 1, "");
    OWNED_STRING wrapper = symbol ? symbol_name(symbol) : NULL;
    const char *text = wrapper ? strstr(wrapper, WRAPPER_PREFIX) : NULL;
    const Parts parts = text ? split(text + strlen(WRAPPER_PREFIX), ALWAYS, symbols) : *body;
    return join(span_same(parts.scopes, body->scopes) ? parts : *body, "");
}

static bool is_sound(const Parts *parts, const Kind *kind) {
    const bool has_scope =
        !span_is_empty(parts->scopes) || strcmp(kind->prefix, LAMBDA_PREFIX) == 0;
    return has_scope && parts->name[0] && (kind->numbering != NEVER || !parts->serial);
}

SourceName demangle_cython(const char *name, const Symbols *symbols) {
    Span module = span_of(name);
    if (span_take(&module, "__pyx_pymod_exec_") && !span_is_empty(module)) {
        return (SourceName){.name = memory_format("<module %s>", module.start)};
    }
    name = skip_specialization(name);
    const Kind *kind = scheme_has_only_letters(name, "") ? kind_of(name) : NULL;
    const Parts parts =
        kind ? split(name + strlen(kind->prefix), kind->numbering, symbols) : (Parts){0};
    if (!kind || !is_sound(&parts, kind)) {
        return (SourceName){0};
    }
    /* Cython 3 names some wrappers after the whole C name of what they wrap. */
    const char *wrapped = skip_specialization(parts.name);
    const Kind *inner = kind_of(wrapped);
    const Parts whole = inner ? split(wrapped + strlen(inner->prefix), NEVER, symbols) : parts;
    return (SourceName){.name = kind->is_generator ? name_generator(&parts, symbols)
                                                   : join(whole, kind->suffix),
                        .has_parts = true,
                        .is_wrapper = kind->is_wrapper};
}
