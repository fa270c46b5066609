#include "naming/naming.h"

#include "base/memory.h"
#include "base/progress.h"
#include "packages/conventions.h"

bool naming_is_plumbing(Naming *naming, FunctionId function) {
    const Profile *profile = naming->builder->profile;
    uint8_t *known = ARRAY_AT(&naming->plumbing, function);
    if (!*known) {
        const unsigned flags =
            conventions_plumbing(naming->adapters, profile, &profile->functions.items[function]);
        *known = flags & SEAM_PLUMBING_FOLDS ? 2 : 1;
    }
    return *known > 1;
}

FunctionId naming_placeholder(Naming *naming, const char *name, SeamLayer layer) {
    return builder_function(naming->builder,
                            &(Function){.name = naming_string(naming, name), .layer = layer});
}

Function naming_function(const Naming *naming, const Definition *definition) {
    const bool has_prefix = definition->name[0] && definition->prefix[0];
    return (Function){
        .name = naming_string(naming, definition->name[0] ? definition->name : "(anonymous)"),
        .prefix = has_prefix ? naming_string(naming, definition->prefix) : 0,
        .separator =
            has_prefix
                ? naming_string(naming, definition->separator[0] ? definition->separator : ".")
                : 0};
}

StringId naming_file(Naming *naming, const char *path) {
    if (!path) {
        return 0;
    }
    StringId *file = interner_put(&naming->files, path, strlen(path));
    if (!*file) {
        *file = naming_string(naming, sources_file(&naming->capture->files->sources,
                                                   naming->capture->files->sources.directory, path)
                                          ->name);
    }
    return *file;
}

const SeamLanguage *naming_language(const Naming *naming, const char *name) {
    return language_named(naming->adapters, name);
}

void naming_init(Naming *naming, const Capture *capture, int64_t end, ProfileBuilder *builder,
                 const SeamAdapter *const *adapters) {
    *naming = (Naming){.capture = capture,
                       .samples = samples_fork(&capture->samples, end),
                       .functions = interner_copy(&capture->definitions.functions),
                       .warnings = interner_copy(&capture->period.warnings),
                       .texts = {.capture = capture, .warnings = &naming->file_warnings},
                       .builder = builder,
                       .adapters = adapters,
                       .native_sites = INTERNER_OF(NativeSite),
                       .script_sites = INTERNER_OF(ScriptSite),
                       .symbols = INTERNER_OF(RawSymbol),
                       .files = INTERNER_OF(StringId),
                       .native_files = INTERNER_OF(StringId),
                       .roles = INTERNER_OF(SeamRole),
                       .c_locale = memory_checked(newlocale(LC_ALL_MASK, "C", NULL)),
                       .scopes = INTERNER_OF(FunctionId),
                       .classifiers = INTERNER_OF(const SeamLanguage *),
                       .code_sites = INTERNER_OF(CodeSite)};
}

void naming_prepare(Naming *naming) {
    symbolizer_finish(&naming->capture->files->symbolizer);
    progress_step("building the profile", 0);
    naming_prepare_native(naming);
    naming_prepare_scripts(naming);
}

void naming_free(Naming *naming) {
    INTERNER_EACH(id, &naming->native_sites)
        ARRAY_FREE(&((NativeSite *)interner_value(&naming->native_sites, id))->frames);
    interner_free(&naming->native_sites);
    interner_free(&naming->script_sites);
    INTERNER_EACH(id, &naming->code_sites)
        ARRAY_FREE(&((CodeSite *)interner_at(&naming->code_sites, id))->places);
    interner_free(&naming->code_sites);
    interner_free(&naming->classifiers);
    interner_free(&naming->marks);
    interner_free(&naming->symbols);
    interner_free(&naming->files);
    interner_free(&naming->scopes);
    samples_free(&naming->samples);
    interner_free(&naming->functions);
    interner_free(&naming->warnings);
    script_texts_free(&naming->texts);
    file_warnings_free(&naming->file_warnings);
    interner_free(&naming->native_files);
    interner_free(&naming->roles);
    freelocale(naming->c_locale);
    ARRAY_FREE(&naming->plumbing);
}
