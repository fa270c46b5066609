/* Gives a capture's frames their functions, lines and layers. Each answer is worked out once. */
#pragma once

#include <locale.h>

#include "capture/capture.h"
#include "model/builder.h"
#include "naming/script_texts.h"

/* One machine address. */
typedef struct NativeSite {
    ARRAY(Location) frames; /* its function, then those inlined; none for the recorder's own code */
    const Image *image;
    uint64_t function_start;
    uint64_t wrappers; /* a bit for each of `frames` that is one, as in SourceFrame */
    SeamLayer layer;   /* as the runtime marked it, or else NATIVE */
    bool is_named;
    bool is_builtin; /* as in SeamRole */
    bool is_known;
} NativeSite;

/* One function that a runtime defined. */
typedef struct ScriptSite {
    FunctionId function; /* zero for a builtin that its native frame shows as well */
    FunctionId counted;  /* what its calls are counted under: that, or else its C function */
    bool is_scope;
    ScriptText *text; /* if its lines are given as positions */
    bool is_original; /* a source map has placed it */
    /* For a builtin: the C function. */
    const Image *image;
    uint64_t function_start;
    bool is_known;
} ScriptSite;

/* What a stretch of generated code was compiled from. */
typedef struct CodePlace {
    uint32_t start;
    Location location;
} CodePlace;

typedef ARRAY(CodePlace) CodePlaces;

/* One piece of generated code. */
typedef struct CodeSite {
    Location whole;    /* for where no place says more */
    CodePlaces places; /* by start, and then outermost first */
    bool is_stub;      /* it is no function's frame */
} CodeSite;

typedef struct Naming {
    const Capture *capture;
    /* Copies of what assembly rewrites, since it leaves the capture as it is. */
    Samples samples;
    Interner functions; /* by WireId, each with the source that was chosen for it */
    Interner warnings;
    const Interner *program_names; /* for RAW_COMMAND frames */

    ProfileBuilder *builder;
    const SeamAdapter *const *adapters;
    Interner native_sites;
    Interner script_sites;
    Interner code_sites; /* by RawCodeId; each one's id here is its CodeId */
    Interner marks;
    Interner symbols;     /* from where a native function starts to the RawSymbol that names it */
    Interner classifiers; /* from a runtime's Image pointer to its SeamLanguage, or to NULL */
    Interner roles;       /* from a function's name in an image to the SeamRole that it was given */
    Interner files;
    Interner native_files;   /* from an image and the pointer to one of its paths to a StringId */
    Interner scopes;         /* by name, to the FunctionId of its first definition */
    ARRAY(uint8_t) plumbing; /* by FunctionId: zero until it is known, and then 1 + whether it is */
    FileWarnings file_warnings;
    ScriptTexts texts;
    locale_t c_locale;
} Naming;

/* It leaves out the samples after `end`. */
void naming_init(Naming *naming, const Capture *capture, int64_t end, ProfileBuilder *builder,
                 const SeamAdapter *const *adapters);

/* Call it once the stacks have been rewritten, and before any frame is named. */
void naming_prepare(Naming *naming);

/* Takes printf's arguments. A warning is kept once, however often it comes. */
#define NAMING_WARN(naming, ...) interner_format(&(naming)->warnings, __VA_ARGS__)

void naming_free(Naming *naming);

const NativeSite *naming_native(Naming *naming, const RawFrame *frame);
const ScriptSite *naming_script(Naming *naming, WireId function);
const CodeSite *naming_code(Naming *naming, RawCodeId code);

/*
 * Whether two frames are of one script function. Their handles do not say: the recorder and the
 * command may each have defined it, and a cache may have forgotten it.
 */
bool naming_is_same_function(const Naming *naming, const RawFrame *left, const RawFrame *right);

/* Sets the file and line of a frame of that function, from the line that its runtime gave. */
void naming_place(Naming *naming, const ScriptSite *site, uint32_t line, Location *frame);

/* How many of its places apply at an offset. `*first` is set to the outermost. */
size_t code_site_places(const CodeSite *site, uint32_t offset, const CodePlace **first);

/* Whether a function only passes calls on, or loads modules, and so folds into its caller. */
bool naming_is_plumbing(Naming *naming, FunctionId function);

/* A function that is no code, such as "(gc)". */
FunctionId naming_placeholder(Naming *naming, const char *name, SeamLayer layer);

/* ---- For the files *_frames.c ---- */

void naming_prepare_native(Naming *naming);
void naming_prepare_scripts(Naming *naming);

static inline StringId naming_string(const Naming *naming, const char *text) {
    return profile_add_string(naming->builder->profile, text);
}

ModuleId naming_module(const Naming *naming, const Image *image);

/* A function with this name, and nothing else yet. */
Function naming_function(const Naming *naming, const Definition *definition);

/* One name for a source file, whichever way `path` spells it. Zero for NULL. */
StringId naming_file(Naming *naming, const char *path);

/* A reproducible build has relative paths. They are tried beside the binary first. `path` must be
 * one of the image's own strings. */
StringId naming_native_file(Naming *naming, const Image *image, const char *path);

/* NULL if no adapter has that name. */
const SeamLanguage *naming_language(const Naming *naming, const char *name);
