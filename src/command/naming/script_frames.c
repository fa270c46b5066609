/* Names the functions that runtimes have defined. */
#include "naming/naming.h"

static Source *find_source(Naming *naming, const RawFunction *raw) {
    Sources *sources = &naming->capture->files->sources;
    if (raw->source) {
        const Origin *origin = sources_origin(sources, raw->wire.id);
        const bool is_known = raw->source->text.items && !(origin && origin->is_guess);
        return is_known ? raw->source : sources_search(sources, raw->source, raw->file);
    }
    ScriptText *text =
        is_text_position(raw->wire.line) ? NULL : script_texts_find(&naming->texts, raw);
    return text ? script_text_source(&naming->texts, text) : NULL;
}

static const Definition *match_definition(const Naming *naming, const RawFunction *raw) {
    const SeamLanguage *language = naming_language(naming, raw->language);
    const bool can_scan = language && language->scan && raw->source && raw->source->text.items;
    return can_scan && raw->definition.line > 0
               ? sources_match(&naming->capture->files->sources, raw->source, language,
                               &raw->definition)
               : NULL;
}

static void name_builtin(Naming *naming, const RawFunction *raw, ScriptSite *site) {
    const RawFrame entry = raw_native_frame(&raw->wire.native);
    const NativeSite *native = naming_native(naming, &entry);
    site->counted = native->image ? native->frames.items[0].function : 0;
    if (!raw->definition.name[0] || !native->image) {
        return;
    }
    Function function = naming_function(naming, &raw->definition);
    const Function *symbol =
        &naming->builder->profile->functions.items[native->frames.items[0].function];
    if (symbol->layer == SEAM_LAYER_NATIVE &&
        (symbol->name == function.name || native->wrappers & 1)) {
        return;
    }
    function.layer = symbol->layer;
    function.module = symbol->module;
    *site = (ScriptSite){.function = builder_function(naming->builder, &function),
                         .image = native->image,
                         .function_start = native->function_start,
                         .is_known = true};
}

static Function name_as_running(const Naming *naming, const RawFunction *raw) {
    const SeamLanguage *language = naming_language(naming, raw->language);
    Definition definition = raw->definition;
    char prefix[256] = "";
    if (language && language->find_prefix && raw->source && raw->source->text.items) {
        const SeamFunctionInfo info = {
            .size = sizeof info, .name = definition.name, .line = definition.line};
        language->find_prefix(raw->source->text.items, &info, prefix, sizeof prefix);
        definition.prefix = prefix;
    }
    return naming_function(naming, &definition);
}

static FunctionId name_script(const Naming *naming, const RawFunction *raw) {
    const Definition *authors = match_definition(naming, raw);
    const bool is_trusted = authors && !raw->source->is_stale;
    Function function =
        is_trusted ? naming_function(naming, authors) : name_as_running(naming, raw);
    function.file = naming_string(naming, raw->source ? raw->source->name : raw->file);
    function.line = raw->wire.line;
    function.last_line = raw->wire.last_line;
    function.variant =
        is_trusted ? (uint32_t)(authors - raw->source->definitions.items) : raw->wire.variant;
    function.layer = SEAM_LAYER_SCRIPT;
    return builder_function(naming->builder, &function);
}

/* A function whose lines are positions in a text that names a source map. */
static void name_mapped(Naming *naming, const RawFunction *raw, ScriptSite *site) {
    Definition definition = raw->definition;
    ScriptText *text = site->text = script_texts_find(&naming->texts, raw);
    if (!text) {
        file_warnings_add(
            &naming->file_warnings, raw->file,
            "no lines: it has a source map, and Seam could not get the text that ran.");
    }
    const SourcePlace first =
        text ? script_text_place(&naming->texts, text, raw->wire.line) : (SourcePlace){0};
    const SourcePlace last = text && raw->wire.last_line
                                 ? script_text_place(&naming->texts, text, raw->wire.last_line - 1)
                                 : (SourcePlace){0};
    const char *name = text ? script_text_name(text, raw->wire.line, definition.name) : NULL;
    definition.name = name ? name : definition.name;
    Function function = naming_function(naming, &definition);
    function.file = naming_string(naming, first.source ? first.source->name : raw->file);
    function.line = first.line;
    function.last_line = last.source == first.source && last.line >= first.line ? last.line : 0;
    function.variant = raw->wire.variant;
    function.layer = SEAM_LAYER_SCRIPT;
    site->function = builder_function(naming->builder, &function);
    site->is_original = first.is_original;
}

void naming_place(Naming *naming, const ScriptSite *site, uint32_t line, Location *frame) {
    frame->file = naming->builder->profile->functions.items[site->counted].file;
    frame->line = is_text_position(line) ? 0 : line;
    if (is_text_position(line) && site->text) {
        const SourcePlace place = script_text_place(&naming->texts, site->text, line);
        if (place.is_original || !site->is_original) {
            frame->file = naming_string(naming, place.source->name);
            frame->line = place.line;
        }
    }
}

static FunctionId name_scope(Naming *naming, const RawFunction *raw) {
    FunctionId *id =
        interner_put(&naming->scopes, raw->definition.name, strlen(raw->definition.name));
    if (!*id) {
        Function function = naming_function(naming, &raw->definition);
        function.file = naming_string(naming, raw->source ? raw->source->name : raw->file);
        function.line = raw->wire.line;
        function.layer = raw->wire.layer;
        *id = builder_function(naming->builder, &function);
    }
    return *id;
}

const ScriptSite *naming_script(Naming *naming, WireId function) {
    ScriptSite *site = interner_put(&naming->script_sites, &function, sizeof function);
    const RawFunction *raw = interner_get(&naming->functions, &function, sizeof function);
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
    } else if (is_text_position(raw->wire.line)) {
        name_mapped(naming, raw, site);
    } else {
        site->function = name_script(naming, raw);
    }
    site->counted = site->function ? site->function : site->counted;
    return site;
}

bool naming_is_same_function(const Naming *naming, const RawFrame *left, const RawFrame *right) {
    if (left->kind != RAW_SCRIPT || right->kind != RAW_SCRIPT) {
        return false;
    }
    const RawFunction *one = interner_get(&naming->functions, &left->id, sizeof(WireId));
    const RawFunction *other = interner_get(&naming->functions, &right->id, sizeof(WireId));
    return left->id == right->id || (one && other && one->wire.line == other->wire.line &&
                                     strcmp(one->definition.name, other->definition.name) == 0 &&
                                     strcmp(one->file, other->file) == 0);
}

/* The first round finds the last function of each name, for where none comes later. */
static void join_autoloaded(Naming *naming) {
    Interner next_by_name = INTERNER_OF(const RawFunction *);
    for (int round = 0; round < 2; round++) {
        for (uint32_t id = interner_count(&naming->functions); id > 0; id--) {
            RawFunction *raw = interner_at(&naming->functions, id);
            const char *name = raw->definition.name;
            const RawFunction **next = interner_put(&next_by_name, name, strlen(name));
            if (raw->wire.source != SEAM_LATER_SOURCE) {
                *next = raw->source && raw->wire.line == 0 && (round > 0 || !*next) ? raw : *next;
            } else if (round > 0 && *next) {
                raw->source = (*next)->source;
                raw->file = (*next)->file;
            }
        }
    }
    interner_free(&next_by_name);
}

void naming_prepare_scripts(Naming *naming) {
    join_autoloaded(naming);
    /* One function that does not match shows that a whole file has changed, so try all first. */
    INTERNER_EACH(id, &naming->functions) {
        RawFunction *raw = interner_value(&naming->functions, id);
        raw->source = find_source(naming, raw);
        match_definition(naming, raw);
        if (raw->wire.is_scope && raw->wire.line) {
            name_scope(naming, raw);
        }
    }
}
