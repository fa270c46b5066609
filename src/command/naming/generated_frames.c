/* Names generated code, and the places in it. */
#include "capture/jitdump.h"
#include "naming/naming.h"

enum { MAX_INLINED = 64 };

static int compare_places(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const CodePlace *)left)->start, ((const CodePlace *)right)->start);
}

static Location locate_function(Naming *naming, WireId function) {
    const FunctionId id = naming_script(naming, function)->counted;
    return (Location){.function = id, .file = naming->builder->profile->functions.items[id].file};
}

static void name_by_runtime(Naming *naming, const RawCode *code, CodeSite *site) {
    const Bytes *blob = definitions_blob(&naming->capture->definitions, code->places_blob);
    const SeamCodePlace *places = blob ? (const SeamCodePlace *)blob->items : NULL;
    site->whole = code->function ? locate_function(naming, code->function) : (Location){0};
    site->is_stub = !site->whole.function;
    if (site->is_stub) {
        site->whole.function = naming_placeholder(
            naming, code->name[0] ? code->name : "(generated code)",
            code->flags & SEAM_CODE_INTERPRETS ? SEAM_LAYER_RUNTIME : SEAM_LAYER_JIT);
    }
    for (size_t i = 0; blob && i < blob->count / sizeof *places; i++) {
        CodePlace place = {places[i].start, site->whole};
        if (places[i].function) {
            place.location = locate_function(naming, places[i].function);
        }
        const WireId function = places[i].function ? places[i].function : code->function;
        if (function) {
            naming_place(naming, naming_script(naming, function), places[i].line, &place.location);
        } else {
            place.location.line = places[i].line;
        }
        place.location.bytecode = places[i].offset + 1;
        if (place.location.function) {
            ARRAY_PUSH(&site->places, place);
        }
    }
}

/* A file gives a name, and perhaps lines, of which the last at an address holds. */
static void name_by_file(Naming *naming, const RawCode *code, CodeSite *site) {
    JitLines lines = jitdump_lines(code);
    const StringId file = lines.count > 0 ? naming_file(naming, lines.items[0].file) : 0;
    const Function function = {
        .name = naming_string(naming, code->name[0] ? code->name : "(generated code)"),
        .file = file,
        .layer = SEAM_LAYER_JIT};
    site->whole =
        (Location){.function = builder_function(naming->builder, &function), .file = file};
    ARRAY_EACH(line, &lines) {
        site->places.count -=
            site->places.count > 0 && ARRAY_LAST(&site->places)->start == line->offset;
        ARRAY_PUSH(&site->places, (CodePlace){line->offset,
                                              {.function = site->whole.function,
                                               .file = naming_file(naming, line->file),
                                               .line = line->line}});
    }
    ARRAY_FREE(&lines);
}

const CodeSite *naming_code(Naming *naming, RawCodeId code) {
    Profile *profile = naming->builder->profile;
    const CodeId id = interner_add(&naming->code_sites, &code, sizeof code);
    CodeSite *site = interner_at(&naming->code_sites, id);
    if (site->whole.code) {
        return site;
    }
    const RawCode *raw = code_log_at(&naming->capture->definitions.code, code);
    (raw->source == BY_RUNTIME ? name_by_runtime : name_by_file)(naming, raw, site);
    site->whole.code = id;
    site->whole.address = raw->start <= UINT64_MAX - raw->length ? raw->start : 0;
    site->whole.layer = raw->flags & SEAM_CODE_INTERPRETS ? SEAM_LAYER_SCRIPT : SEAM_LAYER_JIT;
    ARRAY_PUSH(&profile->codes, (Code){.address = site->whole.address,
                                       .size = raw->length,
                                       .function = site->whole.function,
                                       .tier = naming_string(naming, raw->tier)});
    return site;
}

size_t code_site_places(const CodeSite *site, uint32_t offset, const CodePlace **first) {
    const size_t end =
        ARRAY_COUNT_UP_TO(&site->places, &(CodePlace){.start = offset}, compare_places);
    size_t start = end;
    while (start > 0 && site->places.items[start - 1].start == site->places.items[end - 1].start) {
        start--;
    }
    *first = end > 0 ? &site->places.items[start] : NULL;
    return end - start < MAX_INLINED ? end - start : MAX_INLINED;
}
