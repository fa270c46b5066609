#include "naming/layers.h"

#include "naming/startup.h"

/* What a frame needs to know of its callers. */
typedef struct Context {
    StackId stack;
    uint32_t depth;
    SeamLayer phase; /* GC or COMPILER inside those, and otherwise NATIVE */
    /* A frame above can take the VM's own: a script's, or the VM's entry point that was called. */
    bool has_cover;
    bool has_script;
    bool folds_native;
    bool is_in_plumbing; /* the innermost script frame folds */
    bool is_in_wrapper;  /* the innermost native frame is one, as in SourceFrame */
    Startup startup;

    const ScriptSite *builtin; /* if the frame above is one */
    Location host;             /* of the generated code that runs the next script frame, if any */
} Context;

/* Past this depth inlined frames are left out, so that all real ones stay within the limit. */
enum { MAX_INLINED_DEPTH = PROFILE_MAX_DEPTH - 6 * WIRE_MAX_FRAMES };

StackId layering_push_placeholder(Naming *naming, StackId parent, const char *name,
                                  SeamLayer layer) {
    return builder_push(
        naming->builder, parent,
        &(Location){.function = naming_placeholder(naming, name, layer), .layer = layer});
}

StackId layering_push_hidden(Naming *naming, StackId parent, const char *name, SeamLayer layer) {
    const Location location = {
        .function = naming_placeholder(naming, name, layer), .layer = layer, .is_internal = true};
    return builder_push(naming->builder, parent, &location);
}

static void push_location(Naming *naming, Context *context, const Location *location) {
    const StackId parent = startup_advance(naming, &context->startup, context->stack, location);
    context->stack = builder_push(naming->builder, parent, location);
    context->depth++;
}

static void push_placeholder(Naming *naming, Context *context, const char *name, SeamLayer layer) {
    push_location(naming, context,
                  &(Location){.function = naming_placeholder(naming, name, layer), .layer = layer});
}

static void push(Naming *naming, Context *context, Location location, SeamLayer layer) {
    location.layer = context->phase == SEAM_LAYER_NATIVE ? layer : context->phase;
    push_location(naming, context, &location);
}

/* The builtins that plumbing calls fold with it. */
static bool folds_as_plumbing(Naming *naming, Context *context, FunctionId id) {
    const bool is_builtin = !naming->builder->profile->functions.items[id].file;
    context->is_in_plumbing =
        naming_is_plumbing(naming, id) || (context->is_in_plumbing && is_builtin &&
                                           naming->builder->profile->functions.items[id].module);
    return context->is_in_plumbing;
}

static void enter_phase(Naming *naming, Context *context, SeamLayer layer) {
    if (layer == SEAM_LAYER_SCRIPT) {
        context->phase =
            SEAM_LAYER_NATIVE; /* a finalizer is no part of the collector that runs it */
    } else if ((layer == SEAM_LAYER_GC || layer == SEAM_LAYER_COMPILER) &&
               layer != context->phase) {
        context->phase = layer;
        context->has_cover = true;
        push_placeholder(naming, context, layer == SEAM_LAYER_GC ? "(gc)" : "(compiler)", layer);
    }
}

static bool is_internal(Context *context, const NativeSite *site) {
    if (site->layer == SEAM_LAYER_NATIVE || site->layer == SEAM_LAYER_JIT) {
        const ScriptSite *builtin = context->builtin;
        context->has_cover = context->has_script || context->phase != SEAM_LAYER_NATIVE;
        /* The builtin's frame has a name for this same function. */
        return !site->is_named && builtin && builtin->image == site->image &&
               builtin->function_start == site->function_start;
    }
    const bool is_entry_point =
        (site->is_builtin && !context->is_in_plumbing) || (!context->has_cover && site->is_named);
    context->has_cover = context->has_cover || is_entry_point;
    return !is_entry_point && context->stack;
}

/*
 * Seam's own probes and wrappers are a cost of the frame that they serve, so they take its layer.
 */
static void push_recorder(Naming *naming, Context *context) {
    const Profile *profile = naming->builder->profile;
    const FunctionId function = naming_placeholder(naming, "(seam)", SEAM_LAYER_NATIVE);
    StackId served = context->stack;
    if (!served || profile_leaf(profile, served)->function == function) {
        return;
    }
    while (profile_leaf(profile, served)->is_internal) {
        served = profile->stacks.items[served].parent;
    }
    push(naming, context, (Location){.function = function, .is_internal = true},
         served ? profile_leaf(profile, served)->layer : SEAM_LAYER_NATIVE);
}

/* A wrapper and the function that it wraps are one call in the source, and so one frame. */
static void replace_wrapper(const Naming *naming, Context *context, Location *location) {
    const Profile *profile = naming->builder->profile;
    const Location *caller = profile_leaf(profile, context->stack);
    if (context->is_in_wrapper && caller->function == location->function) {
        location->is_inlined = caller->is_inlined;
        location->is_internal = caller->is_internal;
        context->stack = profile->stacks.items[context->stack].parent;
        context->depth--;
    }
}

static void push_native(Naming *naming, Context *context, const RawFrame *frame) {
    context->host = (Location){0};
    const NativeSite *site = naming_native(naming, frame);
    if (site->frames.count == 0) {
        push_recorder(naming, context);
        return;
    }
    enter_phase(naming, context, site->layer);
    const bool folds = is_internal(context, site) || context->folds_native;
    const bool is_vm = site->layer != SEAM_LAYER_NATIVE;
    ARRAY_EACH(inlined, &site->frames) {
        Location location = *inlined;
        location.is_internal = folds || (location.is_inlined &&
                                         (is_vm || naming_is_plumbing(naming, location.function)));
        if (!location.is_inlined || context->depth < MAX_INLINED_DEPTH) {
            replace_wrapper(naming, context, &location);
            push(naming, context, location, site->layer);
            context->is_in_wrapper = site->wrappers >> (inlined - site->frames.items) & 1;
        }
    }
    context->builtin = NULL;
}

static void push_generated(Naming *naming, Context *context, const RawFrame *frame) {
    const CodeSite *site = naming_code(naming, frame->id);
    const CodePlace *places = NULL;
    const size_t count = code_site_places(site, frame->pc, &places);
    context->host = site->whole;
    context->host.address += frame->pc;
    context->builtin = NULL;
    for (size_t i = 0; i == 0 || (i < count && context->depth < MAX_INLINED_DEPTH); i++) {
        Location location = count > 0 ? places[i].location : site->whole;
        const bool is_stub = site->is_stub && location.function == site->whole.function;
        location.code = context->host.code;
        location.address = context->host.address;
        location.is_inlined = i > 0;
        location.is_internal =
            is_stub ? context->has_cover : folds_as_plumbing(naming, context, location.function);
        if (!is_stub) {
            enter_phase(naming, context, SEAM_LAYER_SCRIPT);
        }
        push(naming, context, location, site->whole.layer);
        context->has_script = context->has_script || !is_stub;
        context->has_cover = true;
    }
    context->host.code = site->is_stub ? context->host.code : 0;
}

/*
 * Whether an inlined frame is too far in to hold a scope: its function cannot be the one that has
 * it.
 */
static bool is_inside_scope(const Profile *profile, StackId stack, const Function *scope) {
    const Location *location = profile_leaf(profile, stack);
    const Function *function = &profile->functions.items[location->function];
    return location->is_inlined && scope->line &&
           !(function->file == scope->file && function->line <= scope->line &&
             scope->line <= location->line);
}

/*
 * A scope is part of the function above it, so it takes that one's line and layer. Functions that
 * were inlined within the scope go under it.
 */
static void push_scope(Naming *naming, Context *context, FunctionId id) {
    const Profile *profile = naming->builder->profile;
    const Function scope = profile->functions.items[id];
    ARRAY(Location) inside = {0};
    for (; is_inside_scope(profile, context->stack, &scope); context->depth--) {
        ARRAY_PUSH(&inside, *profile_leaf(profile, context->stack));
        context->stack = profile->stacks.items[context->stack].parent;
    }
    const Location host = *profile_leaf(profile, context->stack);
    context->phase = scope.layer == SEAM_LAYER_NATIVE ? context->phase : scope.layer;
    context->has_cover = true;
    if (host.function != id || host.is_internal || scope.layer != SEAM_LAYER_NATIVE) {
        push(naming, context, (Location){.function = id, .file = host.file, .line = host.line},
             context->stack ? host.layer : SEAM_LAYER_NATIVE);
    }
    for (; inside.count > 0; inside.count--) {
        push(naming, context, *ARRAY_LAST(&inside), ARRAY_LAST(&inside)->layer);
    }
    ARRAY_FREE(&inside);
}

static void push_script(Naming *naming, Context *context, const RawFrame *frame) {
    const ScriptSite *site = naming_script(naming, frame->id);
    if (site->is_scope) {
        push_scope(naming, context, site->function);
    }
    if (site->is_scope || !site->function) {
        return;
    }
    const Function function = naming->builder->profile->functions.items[site->function];
    enter_phase(naming, context, function.layer);
    const bool is_generated = context->host.code && function.layer == SEAM_LAYER_SCRIPT;
    Location location = is_generated ? context->host : (Location){.layer = function.layer};
    location.function = site->function;
    naming_place(naming, site, frame->line, &location);
    location.bytecode = frame->offset + 1;
    location.is_internal = folds_as_plumbing(naming, context, site->function);
    push(naming, context, location, location.layer);
    context->has_script = context->has_cover = true;
    context->builtin = site;
}

/* Nothing of the process above holds in the one that it has started. */
static void push_command(Naming *naming, Context *context, const RawFrame *frame) {
    *context = (Context){.stack = context->stack,
                         .depth = context->depth,
                         .phase = SEAM_LAYER_NATIVE,
                         .folds_native = frame->offset & SEAM_SCRIPT_FRAMES_ONLY};
    if (frame->id) {
        const char *name = interner_key(naming->program_names, frame->id);
        context->stack = layering_push_placeholder(naming, context->stack,
                                                   name[0] ? name : "(program)", SEAM_LAYER_NATIVE);
        context->depth++;
    }
    context->startup.base = context->stack;
}

static void push_frame(Naming *naming, Context *context, const RawFrame *frame) {
    switch (frame->kind) {
    case RAW_NATIVE:
        push_native(naming, context, frame);
        break;
    case RAW_SCRIPT:
        push_script(naming, context, frame);
        break;
    case RAW_GENERATED:
        push_generated(naming, context, frame);
        break;
    case RAW_COMMAND:
        push_command(naming, context, frame);
        break;
    case RAW_NATIVE_CUT:
        /* Where native frames all fold away, a gap among them does too. */
        context->stack = (context->folds_native || context->phase != SEAM_LAYER_NATIVE
                              ? layering_push_hidden
                              : layering_push_placeholder)(naming, context->stack, "(frames cut)",
                                                           SEAM_LAYER_NATIVE);
        context->depth++;
        context->startup.stage = STARTUP_OVER;
        break;
    case RAW_CUT:
        push_placeholder(naming, context, "(frames cut)", SEAM_LAYER_NATIVE);
        break;
    default:
        if (!context->folds_native) {
            push_placeholder(naming, context, "(unknown caller)", SEAM_LAYER_NATIVE);
        }
        break;
    }
}

void layering_init(Layering *layering, Naming *naming) {
    *layering = (Layering){.naming = naming, .contexts = INTERNER_OF(Context)};
}

StackId layering_stack(Layering *layering, RawStackId stack) {
    const Samples *samples = &layering->naming->samples;
    const Context *known = NULL;
    for (; stack && !(known = interner_get(&layering->contexts, &stack, sizeof stack));
         stack = samples_node(samples, stack)->parent) {
        ARRAY_PUSH(&layering->pending, stack);
    }
    Context context = known ? *known : (Context){.phase = SEAM_LAYER_NATIVE};
    while (layering->pending.count > 0) {
        const RawStackId id = layering->pending.items[--layering->pending.count];
        push_frame(layering->naming, &context, &samples_node(samples, id)->frame);
        *(Context *)interner_put(&layering->contexts, &id, sizeof id) = context;
    }
    return context.stack;
}

void layering_free(Layering *layering) {
    interner_free(&layering->contexts);
    ARRAY_FREE(&layering->pending);
}
