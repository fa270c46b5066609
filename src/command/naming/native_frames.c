/* Names addresses in programs and libraries. */
#include <inttypes.h>

#include "base/file.h"
#include "base/memory.h"
#include "naming/naming.h"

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

ModuleId naming_module(const Naming *naming, const Image *image) {
    return builder_module(naming->builder,
                          &(Module){.path = naming_string(naming, image->path),
                                    .build_id = naming_string(naming, image->build_id)});
}

/* A scope that is named after the function that it is in stands for that function. */
static FunctionId find_namesake_scope(const Naming *naming, const Function *function) {
    const Profile *profile = naming->builder->profile;
    const char *name = profile_string(profile, function->name);
    const FunctionId *scope = interner_get(&naming->scopes, name, strlen(name));
    if (!scope) {
        return 0;
    }
    /* A scope's __FILE__ may be relative to a build directory that we do not know. */
    const char *scope_file =
        path_base(profile_string(profile, profile->functions.items[*scope].file));
    const char *file = path_base(profile_string(profile, function->file));
    return !function->line || strcmp(file, scope_file) == 0 ? *scope : 0;
}

static StringId find_file(Naming *naming, const Image *image, const char *path) {
    const int length = (int)(path_base(image->path) - image->path);
    OWNED_STRING folder = memory_format("%.*s", length > 0 ? length - 1 : 0, image->path);
    const bool may_differ =
        path && path[0] != '/' && strcmp(folder, naming->capture->files->sources.directory) != 0;
    OWNED_STRING beside = may_differ ? path_join(folder, path) : NULL;
    return naming_file(naming, beside && sources_has_file(&naming->capture->files->sources, beside)
                                   ? beside
                                   : path);
}

StringId naming_native_file(Naming *naming, const Image *image, const char *path) {
    const void *key[] = {image, path};
    StringId *file = interner_put(&naming->native_files, key, sizeof key);
    if (path && !*file) {
        *file = find_file(naming, image, path);
    }
    return *file;
}

static void add_native_frame(Naming *naming, NativeSite *site, uint64_t address,
                             const SourceFrame *frame) {
    OWNED_STRING name = frame->name ? source_frame_title(frame)
                                    : memory_format("%s+0x%" PRIx64, path_base(site->image->path),
                                                    site->function_start);
    const Function function = {
        .name = naming_string(naming, name),
        .signature = naming_string(naming, frame->signature),
        .file = frame->function_line ? naming_native_file(naming, site->image, frame->function_file)
                                     : naming_string(naming, frame->function_file),
        .line = frame->function_line,
        .module = naming_module(naming, site->image),
        .address = frame->name ? 0 : site->function_start,
        .layer = site->layer == SEAM_LAYER_NATIVE ? SEAM_LAYER_NATIVE : SEAM_LAYER_RUNTIME};
    const FunctionId scope = find_namesake_scope(naming, &function);
    site->wrappers |= (uint64_t)frame->is_wrapper << site->frames.count;
    ARRAY_PUSH(&site->frames,
               (Location){.function = scope ? scope : builder_function(naming->builder, &function),
                          .address = address,
                          .file = naming_native_file(naming, site->image, frame->file),
                          .line = frame->line,
                          .is_inlined = site->frames.count > 0});
}

/* An adapter finds its runtime by what a module exports, and so misses one that is linked in. */
static void notice_hidden_runtime(Naming *naming, const Image *image, const char *function) {
    if (interner_find(&naming->classifiers, &image, sizeof(Image *))) {
        return; /* its adapter has found it, and has said why it cannot read it */
    }
    for (const SeamAdapter *const *adapter = naming->adapters; *adapter; adapter++) {
        const SeamLanguage *language = (*adapter)->language;
        if (language && language->interpreter && strcmp(language->interpreter, function) == 0) {
            file_warnings_add(&naming->file_warnings, image->path,
                              "an interpreter that gives no script frames. For %s, link it with "
                              "-Wl,-E so that it exports its API.",
                              language->title);
        }
    }
}

/* The inline functions of seam.h. */
static bool is_probe(const char *name) {
    return strncmp(name, "seam_", strlen("seam_")) == 0 && name[strlen(name) - 1] == '_';
}

/* Adapters match names against dozens of globs, which is several times quicker outside UTF-8. */
static SeamRole find_role(const Naming *naming, const char *function, const NativeSite *site) {
    const SeamLanguage *const *language =
        interner_get(&naming->classifiers, &site->image, sizeof(Image *));
    SeamRole role = {.layer = site->layer};
    if (language && *language) {
        locale_t before = uselocale(naming->c_locale);
        (*language)->classify(function, &role);
        uselocale(before);
    }
    role.name[sizeof role.name - 1] = '\0';
    return role;
}

static SeamRole classify(Naming *naming, const char *function, NativeSite *site) {
    const uintptr_t key[] = {(uintptr_t)site->image, (uintptr_t)function, site->layer};
    const uint32_t known = interner_count(&naming->roles);
    SeamRole *role = interner_put(&naming->roles, key, sizeof key);
    if (interner_count(&naming->roles) > known) {
        *role = find_role(naming, function, site);
    }
    site->layer = role->layer;
    site->is_builtin = role->is_builtin;
    return *role;
}

/* The name that a runtime gave stands in for the outermost of the site's frames. */
static void apply_symbol(Naming *naming, NativeSite *site, const RawSymbol *symbol) {
    Function function = naming_function(naming, &symbol->definition);
    function.module = naming_module(naming, site->image);
    function.layer = site->layer == SEAM_LAYER_NATIVE ? SEAM_LAYER_NATIVE : SEAM_LAYER_RUNTIME;
    site->frames.items[0].function = builder_function(naming->builder, &function);
    site->is_builtin = symbol->wire.is_builtin;
    site->is_named = true;
}

/* NULL if the address has no frames, and then a warning says why. */
static const SourceFrames *find_frames(Naming *naming, const NativeKey *key) {
    const Image *image = key->image;
    const Resolution *found =
        symbolizer_resolve(lookup_of(key->image, key->address, key->function_offset));
    if (found->problem) {
        file_warnings_add(&naming->file_warnings, image->path, "%s", found->problem);
    } else if (found->is_known && found->frames.count == 0) {
        file_warnings_add(&naming->file_warnings, image->path, "no function names: %s.",
                          image->problem);
    }
    return found->frames.count > 0 ? &found->frames : NULL;
}

static void name_native(Naming *naming, const NativeKey *key, NativeSite *site) {
    enum { MAX_INLINED = 64 }; /* NativeSite.wrappers has as many bits */
    const Image *image = key->image;
    const bool has_start = key->function_offset != WIRE_NO_FUNCTION;
    const SourceFrames unnamed = {.items = &(SourceFrame){0}, .count = 1};
    const SourceFrames *found = find_frames(naming, key);
    const SourceFrames *frames = found ? found : &unnamed;
    site->image = image;
    site->function_start = key->address - (has_start ? key->function_offset : 0);
    const RawSymbol *symbol = interner_get(
        &naming->symbols, &(NativeKey){key->image, site->function_start, 0}, sizeof(NativeKey));
    site->layer = symbol ? symbol->wire.layer : marked_layer(naming, image, site->function_start);
    site->is_named = frames->items[0].name != NULL;
    const SeamRole role =
        site->is_named ? classify(naming, frames->items[0].name, site) : (SeamRole){0};
    if (site->is_named && site->layer == SEAM_LAYER_NATIVE) {
        notice_hidden_runtime(naming, image, frames->items[0].name);
    }
    for (size_t i = 0; i < frames->count && i < MAX_INLINED; i++) {
        if (i > 0 && is_probe(frames->items[i].name)) {
            break;
        }
        const SourceFrame renamed = {.name = role.name};
        add_native_frame(naming, site, key->address,
                         i == 0 && role.name[0] ? &renamed : &frames->items[i]);
    }
    if (symbol && (symbol->wire.is_builtin || !site->is_named)) {
        apply_symbol(naming, site, symbol);
    }
}

const NativeSite *naming_native(Naming *naming, const RawFrame *frame) {
    const RawModule *module = capture_module(naming->capture, frame->id);
    const bool is_signal = frame->offset == WIRE_SIGNAL_FRAME;
    /* Code in no module keeps the address at which it ran. */
    NativeKey key = {.address = is_signal ? 0 : frame->pc, .function_offset = is_signal};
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
        ARRAY_PUSH(&site->frames,
                   (Location){.function = naming_placeholder(
                                  naming, is_signal ? "(signal)" : "(generated code)", site->layer),
                              .address = key.address});
    } else if (!key.image->module.is_recorder) {
        name_native(naming, &key, site);
    }
    return site;
}

void naming_prepare_native(Naming *naming) {
    const Capture *capture = naming->capture;
    ARRAY_EACH(wire, &capture->definitions.marks) {
        const RawModule *module = capture_module(naming->capture, wire->module);
        if (module) {
            interner_add(&naming->marks,
                         &(Mark){module->image, wire->start - module->bias,
                                 wire->end - module->bias, wire->layer},
                         sizeof(Mark));
        }
    }
    ARRAY_EACH(symbol, &capture->definitions.symbols) {
        const RawModule *module = capture_module(naming->capture, symbol->wire.module);
        if (module) {
            const NativeKey key = {module->image, symbol->wire.start - module->bias, 0};
            *(RawSymbol *)interner_put(&naming->symbols, &key, sizeof key) = *symbol;
        }
    }
    ARRAY_EACH(runtime, &capture->processes.runtimes) {
        const RawModule *module = capture_module(naming->capture, runtime->wire.module);
        const SeamLanguage *language = naming_language(naming, runtime->language);
        const SeamLanguage **classifier =
            module ? interner_put(&naming->classifiers, &module->image, sizeof(Image *)) : NULL;
        if (classifier && language && language->classify) {
            *classifier = language;
        }
    }
}
