#include "collect/naming.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/memory.h"

/* A mark in a file's own addresses, so that it holds for every process that runs the file. */
typedef struct Mark {
    const Image *image;
    uint64_t start;
    uint64_t end;
    uint64_t layer;
} Mark;

typedef struct NativeKey {
    Image *image;
    uint64_t address;
    uint64_t function_offset;
} NativeKey;

static const RawModule *find_module(const Naming *naming, WireId id) {
    return interner_get(&naming->capture->modules, &id, sizeof id);
}

static StringId add_string(const Naming *naming, const char *text) {
    return profile_add_string(naming->builder->profile, text);
}

FunctionId naming_placeholder(Naming *naming, const char *name, SeamLayer layer) {
    return builder_function(naming->builder,
                            &(Function){.name = add_string(naming, name), .layer = layer});
}

/* ---- Native code ---- */

static SeamLayer marked_layer(const Naming *naming, const Image *image, uint64_t address) {
    const Mark *narrowest = NULL;
    INTERNER_EACH(id, &naming->marks) {
        const Mark *mark = interner_key(&naming->marks, id);
        if (mark->image == image && address >= mark->start && address < mark->end &&
            (!narrowest || mark->end - mark->start < narrowest->end - narrowest->start)) {
            narrowest = mark;
        }
    }
    return narrowest ? (SeamLayer)narrowest->layer : SEAM_LAYER_NATIVE;
}

static ModuleId add_module(const Naming *naming, const Image *image) {
    return builder_module(naming->builder,
                          &(Module){.path = add_string(naming, image->path),
                                    .build_id = add_string(naming, image->build_id)});
}

/* Debug information can name one file in several ways; Sources gives it one. */
static StringId add_source_file(Naming *naming, const char *path) {
    if (!path) {
        return 0;
    }
    StringId *file = interner_put(&naming->files, path, strlen(path));
    if (!*file) {
        *file = add_string(naming, sources_file(&naming->capture->sources,
                                                naming->capture->sources.directory, path)
                                       ->name);
    }
    return *file;
}

/* A scope that is named after the function that it is in stands for that function. */
static FunctionId find_namesake_scope(const Naming *naming, const Function *function) {
    const Profile *profile = naming->builder->profile;
    const char *name = profile_string(profile, function->name);
    const FunctionId *scope = interner_get(&naming->scopes, name, strlen(name));
    return scope && (!function->line || function->file == profile->functions.items[*scope].file)
               ? *scope
               : 0;
}

static void add_native_frame(Naming *naming, NativeSite *site, uint64_t address,
                             const SourceFrame *frame) {
    OWNED_STRING numbered =
        frame->name
            ? NULL
            : memory_format("%s+0x%" PRIx64, path_base(site->image->path), site->function_start);
    const Function function = {
        .name = add_string(naming, frame->name ? frame->name : numbered),
        .signature = add_string(naming, frame->signature),
        .file = frame->function_line ? add_source_file(naming, frame->function_file)
                                     : add_string(naming, frame->function_file),
        .line = frame->function_line,
        .module = add_module(naming, site->image),
        .address = frame->name ? 0 : site->function_start,
        .layer = site->layer == SEAM_LAYER_NATIVE ? SEAM_LAYER_NATIVE : SEAM_LAYER_RUNTIME};
    const FunctionId scope = find_namesake_scope(naming, &function);
    ARRAY_PUSH(&site->frames,
               (Location){.function = scope ? scope : builder_function(naming->builder, &function),
                          .address = address,
                          .file = add_source_file(naming, frame->file),
                          .line = frame->line,
                          .is_inlined = site->frames.count > 0});
}

/* An adapter finds its runtime by what a module exports, and so misses one that is linked in. */
static void notice_hidden_runtime(const Naming *naming, const Image *image, const char *function) {
    for (const SeamLanguage *const *language = naming->languages; *language; language++) {
        if ((*language)->interpreter && strcmp((*language)->interpreter, function) == 0) {
            CAPTURE_WARN(naming->capture,
                         "%s has an interpreter that gives no script frames. For %s, link it with "
                         "-Wl,-E so that it exports its API.",
                         image->path, (*language)->title);
        }
    }
}

/* The inline functions of seam.h. */
static bool is_probe(const char *name) {
    return strncmp(name, "seam_", strlen("seam_")) == 0 && name[strlen(name) - 1] == '_';
}

static void name_native(Naming *naming, const NativeKey *key, NativeSite *site) {
    enum { MAX_INLINED = 64 };
    const Image *image = key->image;
    const bool has_start = key->function_offset != WIRE_NO_FUNCTION;
    SourceFrames *frames = &naming->scratch;
    site->image = image;
    site->function_start = key->address - (has_start ? key->function_offset : 0);
    site->layer = marked_layer(naming, image, site->function_start);
    image_load(key->image);
    if (image->binary) {
        binary_resolve(image->binary, key->address, has_start ? site->function_start : 0, frames);
    } else {
        CAPTURE_WARN(naming->capture, "%s has no function names: %s.", image->path, image->problem);
        frames->count = 0;
        ARRAY_PUSH(frames, (SourceFrame){0});
    }
    site->is_named = frames->items[0].name != NULL;
    if (site->is_named && site->layer == SEAM_LAYER_NATIVE) {
        notice_hidden_runtime(naming, image, frames->items[0].name);
    }
    for (size_t i = 0; i < frames->count && i < MAX_INLINED; i++) {
        if (i > 0 && is_probe(frames->items[i].name)) {
            break;
        }
        add_native_frame(naming, site, key->address, &frames->items[i]);
    }
}

const NativeSite *naming_native(Naming *naming, const RawFrame *frame) {
    const RawModule *module = find_module(naming, frame->id);
    const bool is_signal = frame->offset == WIRE_SIGNAL_FRAME;
    NativeKey key = {.function_offset = is_signal};
    if (module && !is_signal) {
        key = (NativeKey){module->image, frame->pc - module->bias, frame->offset};
    }
    NativeSite *site = interner_put(&naming->native_sites, &key, sizeof key);
    if (site->is_known) {
        return site;
    }
    site->is_known = true;
    if (!key.image) {
        site->layer = is_signal ? SEAM_LAYER_NATIVE : SEAM_LAYER_JIT;
        site->is_named = true;
        ARRAY_PUSH(
            &site->frames,
            (Location){.function = naming_placeholder(
                           naming, is_signal ? "(signal)" : "(generated code)", site->layer)});
    } else if (!key.image->module.is_recorder) {
        name_native(naming, &key, site);
    }
    return site;
}

/* ---- Script functions ---- */

static Source *find_source(const Naming *naming, const RawFunction *raw) {
    const RawText *text =
        interner_get(&naming->capture->texts, &raw->wire.source, sizeof raw->wire.source);
    const bool is_whole = text && text->received == text->text.count;
    return raw->source || !is_whole
               ? raw->source
               : sources_text(&naming->capture->sources, raw->file, &text->text);
}

static const Definition *match_definition(const Naming *naming, const RawFunction *raw) {
    for (const SeamLanguage *const *language = naming->languages; *language; language++) {
        if (raw->source && raw->source->text.items && raw->definition.line > 0 &&
            strcmp((*language)->name, raw->language) == 0) {
            return sources_match(&naming->capture->sources, raw->source, *language,
                                 &raw->definition);
        }
    }
    return NULL;
}

static Function name_function(const Naming *naming, const Definition *definition) {
    const bool has_prefix = definition->name[0] && definition->prefix[0];
    return (Function){
        .name = add_string(naming, definition->name[0] ? definition->name : "(anonymous)"),
        .prefix = has_prefix ? add_string(naming, definition->prefix) : 0,
        .separator =
            has_prefix ? add_string(naming, definition->separator[0] ? definition->separator : ".")
                       : 0};
}

static void name_builtin(Naming *naming, const RawFunction *raw, ScriptSite *site) {
    const RawFrame entry = raw_native_frame(&raw->wire.native);
    const NativeSite *native = naming_native(naming, &entry);
    site->counted = native->image ? native->frames.items[0].function : 0;
    if (!raw->definition.name[0] || !native->image) {
        return;
    }
    Function function = name_function(naming, &raw->definition);
    const Function *symbol =
        &naming->builder->profile->functions.items[native->frames.items[0].function];
    if (symbol->layer == SEAM_LAYER_NATIVE && symbol->name == function.name) {
        return;
    }
    function.layer = symbol->layer;
    function.module = symbol->module;
    *site = (ScriptSite){.function = builder_function(naming->builder, &function),
                         .image = native->image,
                         .function_start = native->function_start,
                         .is_known = true};
}

static FunctionId name_script(const Naming *naming, const RawFunction *raw) {
    const Definition *authors = match_definition(naming, raw);
    const bool is_trusted = authors && !raw->source->is_stale;
    Function function = name_function(naming, is_trusted ? authors : &raw->definition);
    function.file = add_string(naming, raw->source ? raw->source->name : raw->file);
    function.line = raw->wire.line;
    function.last_line = raw->wire.last_line;
    function.variant =
        is_trusted ? (uint32_t)(authors - raw->source->definitions.items) : raw->wire.variant;
    function.layer = SEAM_LAYER_SCRIPT;
    return builder_function(naming->builder, &function);
}

static FunctionId name_scope(Naming *naming, const RawFunction *raw) {
    FunctionId *id =
        interner_put(&naming->scopes, raw->definition.name, strlen(raw->definition.name));
    if (!*id) {
        Function function = name_function(naming, &raw->definition);
        function.file = add_string(naming, raw->source ? raw->source->name : raw->file);
        function.line = raw->wire.line;
        function.layer = raw->wire.layer;
        *id = builder_function(naming->builder, &function);
    }
    return *id;
}

const ScriptSite *naming_script(Naming *naming, WireId function) {
    ScriptSite *site = interner_put(&naming->script_sites, &function, sizeof function);
    const RawFunction *raw = interner_get(&naming->capture->functions, &function, sizeof function);
    if (site->is_known) {
        return site;
    }
    site->is_known = true;
    if (!raw) {
        site->function = naming_placeholder(naming, "(unreadable frame)", SEAM_LAYER_SCRIPT);
    } else if (raw->wire.is_scope) {
        site->function = name_scope(naming, raw);
        site->is_scope = true;
    } else if (raw->wire.native.pc) {
        name_builtin(naming, raw, site);
    } else {
        site->function = name_script(naming, raw);
    }
    site->counted = site->function ? site->function : site->counted;
    return site;
}

void naming_init(Naming *naming, Capture *capture, ProfileBuilder *builder,
                 const SeamLanguage *const *languages) {
    *naming = (Naming){.capture = capture,
                       .builder = builder,
                       .languages = languages,
                       .native_sites = INTERNER_OF(NativeSite),
                       .script_sites = INTERNER_OF(ScriptSite),
                       .files = INTERNER_OF(StringId),
                       .scopes = INTERNER_OF(FunctionId)};
    ARRAY_EACH(wire, &capture->marks) {
        const RawModule *module = find_module(naming, wire->module);
        if (module) {
            interner_add(&naming->marks,
                         &(Mark){module->image, wire->start - module->bias,
                                 wire->end - module->bias, wire->layer},
                         sizeof(Mark));
        }
    }
    /* One function that does not match shows that a whole file has changed, so try all first. */
    INTERNER_EACH(id, &capture->functions) {
        RawFunction *raw = interner_value(&capture->functions, id);
        raw->source = find_source(naming, raw);
        match_definition(naming, raw);
        if (raw->wire.is_scope && raw->wire.line) {
            name_scope(naming, raw);
        }
    }
}

void naming_free(Naming *naming) {
    INTERNER_EACH(id, &naming->native_sites)
        ARRAY_FREE(&((NativeSite *)interner_value(&naming->native_sites, id))->frames);
    interner_free(&naming->native_sites);
    interner_free(&naming->script_sites);
    interner_free(&naming->marks);
    interner_free(&naming->files);
    interner_free(&naming->scopes);
    ARRAY_FREE(&naming->scratch);
}
