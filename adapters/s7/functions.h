/* The identity of a Scheme function: its name, prefix, file and line. */
#ifndef SEAM_S7_FUNCTIONS_H
#define SEAM_S7_FUNCTIONS_H

/* How many pairs of a definition to search for a location. Code can be huge, or even circular. */
enum { LOCATION_SEARCH_PAIRS = 200 };

/* The first location that the reader left in `tree`. A macro's output has those of its input. */
static uint64_t location_within(s7_pointer tree, int *budget) {
    for (; is_pair(tree) && *budget > 0; tree = cdr(tree)) {
        --*budget;
        const uint64_t location =
            has_location(tree) ? pair_location(tree) : location_within(car(tree), budget);
        if (location != 0) {
            return location;
        }
    }
    return 0;
}

/* `head` is the part of the definition that comes before the body. */
static uint64_t location_of(s7_scheme *sc, s7_pointer head, s7_pointer body) {
    int budget = LOCATION_SEARCH_PAIRS;
    uint64_t location = location_within(head, &budget);
    if (location == 0) {
        location = location_within(body, &budget);
    }
    s7_pointer port = current_input_port(sc);
    if (location == 0 && profiler_of(sc)->frame_count == 0 && is_loader_port(port)) {
        location = port_location(port);
    }
    return location;
}

static const char *file_of(const s7_scheme *sc, const Function *function) {
    const int32_t number = (int32_t)location_to_file(function->location);
    const bool is_known = location_to_line(function->location) > 0 && number <= sc->file_names_top;
    return is_known ? string_value(sc->file_names[number]) : NULL;
}

static const char *text_of(s7_pointer name) {
    return is_symbol(name) ? symbol_name(name) : NULL;
}

static inline s7_pointer lasting_name(const s7_scheme *sc, s7_pointer name) {
    if (!is_symbol(name)) {
        return sc->F;
    }
    return is_gensym(name) ? profiler_of(sc)->gensym_name : name;
}

static Function *function_add(s7_scheme *sc, s7_pointer name, uint64_t location) {
    Profiler *profiler = profiler_of(sc);
    if (profiler->function_count == profiler->function_capacity) {
        Function **grown =
            array_grown(profiler->functions, &profiler->function_capacity, sizeof *grown);
        if (grown == NULL) {
            return NULL;
        }
        profiler->functions = grown;
    }
    Function *function =
        table_reserve(&profiler->functions_by_place) ? malloc(sizeof *function) : NULL;
    if (function == NULL) {
        return NULL;
    }
    const bool is_inner = profiler->frame_count > 0 && is_let(sc->curlet);
    *function = (Function){
        .parent = is_inner ? profiler->frames[profiler->frame_count - 1].function : NULL,
        .index = (s7_int)profiler->function_count,
        .name = name,
        .prefix = sc->F,
        .location = location,
    };
    profiler->functions[profiler->function_count++] = function;
    table_add(&profiler->functions_by_place, (uintptr_t)name, location, function);
    return function;
}

/* A macro makes a new body at each expansion, but all are one function. NULL if memory is short. */
static Function *function_at(s7_scheme *sc, s7_pointer name, uint64_t location) {
    Function *function =
        table_find(&profiler_of(sc)->functions_by_place, (uintptr_t)name, location)->value;
    return function != NULL ? function : function_add(sc, name, location);
}

/* This waits for the first call, since a let may bind the prefix after defining its functions. */
__attribute__((noinline)) static void function_define(s7_scheme *sc, Function *function) {
    if (is_symbol(sc->profile_prefix)) {
        function->prefix =
            lasting_name(sc, s7_symbol_local_value(sc, sc->profile_prefix, sc->curlet));
    }
    function->handle = seam_function_define(&(SeamFunctionInfo){
        .size = sizeof(SeamFunctionInfo),
        .name = text_of(function->name),
        .prefix = text_of(function->prefix),
        .separator = "/",
        .file = file_of(sc, function),
        .line = (uint32_t)location_to_line(function->location),
        .variant = (uint32_t)location_to_position(function->location),
    });
}

#endif
