/* Gives a capture's frames their functions, lines and layers. Each answer is worked out once. */
#pragma once

#include "collect/capture.h"
#include "model/builder.h"

/* One machine address. */
typedef struct NativeSite {
    ARRAY(Location) frames; /* its function, then those inlined; none for the recorder's own code */
    const Image *image;
    uint64_t function_start;
    SeamLayer layer; /* as the runtime marked it, or else NATIVE */
    bool is_named;
    bool is_known;
} NativeSite;

/* One function that a runtime defined. */
typedef struct ScriptSite {
    FunctionId function; /* zero for a builtin that its native frame shows as well */
    FunctionId counted;  /* what its calls are counted under: that, or else its C function */
    bool is_scope;
    /* For a builtin: the C function. */
    const Image *image;
    uint64_t function_start;
    bool is_known;
} ScriptSite;

typedef struct Naming {
    Capture *capture;
    ProfileBuilder *builder;
    const SeamLanguage *const *languages;
    Interner native_sites;
    Interner script_sites;
    Interner marks;
    Interner files;
    Interner scopes; /* by name, to the FunctionId of its first definition */
    SourceFrames scratch;
} Naming;

/* The capture's images must have finished loading. */
void naming_init(Naming *naming, Capture *capture, ProfileBuilder *builder,
                 const SeamLanguage *const *languages);
void naming_free(Naming *naming);

const NativeSite *naming_native(Naming *naming, const RawFrame *frame);
const ScriptSite *naming_script(Naming *naming, WireId function);

/* A function that is no code, such as "(gc)". */
FunctionId naming_placeholder(Naming *naming, const char *name, SeamLayer layer);
