#include <inttypes.h>

#include "formats/pprof/pprof.h"

typedef struct Mapping {
    uint64_t bias; /* an address, less its offset in the file */
    ModuleId module;
    bool is_kernel;
} Mapping;

void pprof_init(Pprof *reader, Import *import) {
    *reader = (Pprof){
        .import = import, .mappings = INTERNER_OF(Mapping), .functions = INTERNER_OF(Function)};
}

void pprof_free(Pprof *reader) {
    ARRAY_FREE(&reader->strings);
    ARRAY_FREE(&reader->types);
    ARRAY_FREE(&reader->frames);
    ARRAY_FREE(&reader->path);
    ARRAY_FREE(&reader->labels);
    interner_free(&reader->mappings);
    interner_free(&reader->functions);
    id_map_free(&reader->locations);
}

bool pprof_string(const Pprof *reader, int64_t index, Span *text, Error *error) {
    if ((uint64_t)index >= reader->strings.count) {
        return FAIL(error, "it has no string %" PRId64, index);
    }
    *text = reader->strings.items[index];
    return true;
}

/* Gives NULL if the id is taken. */
static void *add_row(Interner *table, uint64_t id, const char *noun, Error *error) {
    if (interner_find(table, &id, sizeof id)) {
        error_format(error, "it has a second %s %" PRIu64, noun, id);
        return NULL;
    }
    return interner_put(table, &id, sizeof id);
}

bool pprof_read_sample_type(Pprof *reader, const void *message, Error *error) {
    const Pprof__ValueType *type = message;
    Span name;
    Span unit;
    if (!pprof_string(reader, type->type, &name, error) ||
        !pprof_string(reader, type->unit, &unit, error)) {
        return false;
    }
    ARRAY_PUSH(&reader->types, (PprofSampleType){.name = name, .unit = import_unit(unit)});
    if (span_equals(name, "samples") || span_equals(name, "sample")) {
        reader->counting_type = span_equals(unit, "count") ? reader->types.count : 0;
    }
    return true;
}

bool pprof_read_mapping(Pprof *reader, const void *message, Error *error) {
    const Pprof__Mapping *source = message;
    Import *import = reader->import;
    Mapping *mapping = add_row(&reader->mappings, source->id, "mapping", error);
    Span path;
    Span build_id;
    if (!mapping || !pprof_string(reader, source->filename, &path, error) ||
        !pprof_string(reader, source->build_id, &build_id, error)) {
        return false;
    }
    const Module module = {.path = import_string(import, path),
                           .build_id = import_string(import, build_id)};
    *mapping = (Mapping){.bias = source->memory_start - source->file_offset,
                         .module = module.path ? builder_module(&import->builder, &module) : 0,
                         .is_kernel = span_starts_with(path, "[kernel")};
    return true;
}

bool pprof_read_function(Pprof *reader, const void *message, Error *error) {
    const Pprof__Function *source = message;
    Function *function = add_row(&reader->functions, source->id, "function", error);
    Span name;
    Span file;
    if (!function ||
        !pprof_string(reader, source->name ? source->name : source->system_name, &name, error) ||
        !pprof_string(reader, source->filename, &file, error)) {
        return false;
    }
    *function = (Function){.name = import_string(reader->import, name),
                           .file = import_string(reader->import, file),
                           .line = import_line(source->start_line),
                           .layer = import_layer_of_file(file)};
    return true;
}

static bool add_line(Pprof *reader, const Pprof__Line *line, const Mapping *mapping,
                     bool is_inlined, Error *error) {
    Import *import = reader->import;
    const Function *known = interner_get(&reader->functions, &line->function_id, sizeof(uint64_t));
    if (!known) {
        return FAIL(error, "it has no function %" PRIu64, line->function_id);
    }
    Function function = *known;
    function.module = mapping->module;
    function.layer = mapping->is_kernel ? SEAM_LAYER_KERNEL : function.layer;
    Location location =
        import_location(import, import_function(import, function), import_line(line->line));
    location.is_inlined = is_inlined;
    ARRAY_PUSH(&reader->frames, builder_location(&import->builder, &location));
    return true;
}

bool pprof_read_location(Pprof *reader, const void *message, Error *error) {
    const Pprof__Location *source = message;
    const Mapping *mapping = interner_get(&reader->mappings, &source->mapping_id, sizeof(uint64_t));
    uint32_t taken = 0;
    if (id_map_get(&reader->locations, source->id, &taken)) {
        return FAIL(error, "it has a second location %" PRIu64, source->id);
    }
    const Mapping none = {.bias = source->address};
    mapping = mapping ? mapping : &none;
    const uint32_t first = reader->frames.count;
    for (size_t i = source->n_line; i-- > 0;) {
        if (!add_line(reader, source->line[i], mapping, i + 1 < source->n_line, error)) {
            return false;
        }
    }
    if (source->n_line == 0) {
        ARRAY_PUSH(&reader->frames, import_address(reader->import, source->address, mapping->module,
                                                   source->address - mapping->bias));
    }
    ARRAY_PUSH(&reader->frames, 0);
    id_map_set(&reader->locations, source->id, first);
    return true;
}
