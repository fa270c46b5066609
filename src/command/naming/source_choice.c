/*
 * A runtime gives a function only its path, so the file is worked out from this evidence, in order:
 *
 *   1. Only one of the files has the function at its lines.
 *   2. A top level runs as it is loaded, and a function that it calls by its own path is its own.
 *   3. A runtime with SEAM_REPLACES_FUNCTIONS keeps only the latest function of a name.
 *   4. A load makes one object of each function, so a second object is from another load.
 *
 * A function that is left undecided gets no text.
 */
#include "naming/source_choice.h"

#include "base/memory.h"

typedef struct Choice {
    RawFunction *function;
    const Origin *origin;
    unsigned fitting; /* a bit for each load whose text has the function, if that leaves a choice */
    bool is_replaced_by_name;
    bool is_decided;
} Choice;

typedef struct Chooser {
    Naming *naming;
    Interner choices; /* by the function's WireId */
    Interner claims;  /* by claim_key, to the first Choice that was given that load */
    Interner copies;  /* by a CopyKey, to the WireId of a function that has that source */
} Chooser;

typedef struct CopyKey {
    const RawFunction *function;
    const Source *source;
} CopyKey;

enum { NO_LOAD = -1 };

static bool is_top_level(const RawFunction *function) {
    return wire_is_top_level(function->definition.name, function->wire.line);
}

static Source *source_of(const Chooser *chooser, const Choice *choice, int load) {
    return load == NO_LOAD ? sources_ambiguous(&chooser->naming->capture->files->sources,
                                               choice->function->file)
                           : choice->origin->sources[load];
}

/* A runtime may name a function by any variable that holds it, so its line says more if it can. */
static char *claim_key(const Choice *choice, int load) {
    const RawFunction *function = choice->function;
    const char *name = function->definition.name;
    const bool is_anonymous = !is_top_level(function) && (!name[0] || name[0] == '<');
    const bool may_share_line = name[0] == '<' || function->wire.last_line <= function->wire.line;
    return memory_format("%u %u %u %s", choice->origin->wire.loads[load].id, function->wire.line,
                         is_anonymous && may_share_line ? function->wire.variant : 0,
                         may_share_line ? name : "");
}

/* Another object that is known to be the load's only one of this function, or NULL. */
static Choice *find_other_object(const Chooser *chooser, const Choice *choice, int load) {
    OWNED_STRING key = claim_key(choice, load);
    Choice **first = interner_get(&chooser->claims, key, strlen(key));
    return first && !choice->origin->wire.loads[load].is_repeated &&
                   (*first)->origin->wire.object != choice->origin->wire.object
               ? *first
               : NULL;
}

static void decide(Chooser *chooser, Choice *choice, int load) {
    choice->function->source = source_of(chooser, choice, load);
    choice->is_decided = true;
    if (load != NO_LOAD && choice->origin->wire.object) {
        OWNED_STRING key = claim_key(choice, load);
        Choice **first = interner_put(&chooser->claims, key, strlen(key));
        *first = *first ? *first : choice;
    }
}

/* The first of these loads, if all of them are of one file and no other can be meant. */
static int only_load(const Origin *origin, unsigned loads) {
    const int first = loads && !origin->wire.is_partial ? __builtin_ctz(loads) : NO_LOAD;
    for (int load = 0; first != NO_LOAD && load < origin->wire.count; load++) {
        if (loads >> load & 1 && origin->sources[load] != origin->sources[first]) {
            return NO_LOAD;
        }
    }
    return first;
}

/* The load whose top level runs inside `depth` others of its path. */
static int running_load(const Origin *origin, size_t depth) {
    for (int load = 0; !origin->is_guess && load < origin->wire.count; load++) {
        if (origin->wire.loads[load].depth <= depth) {
            return load;
        }
    }
    return NO_LOAD;
}

static int latest_fitting(const Choice *choice) {
    return choice->fitting && !choice->origin->is_guess ? __builtin_ctz(choice->fitting) : NO_LOAD;
}

static unsigned find_fitting(Sources *sources, const Choice *choice, const SeamLanguage *language) {
    unsigned by_fit[FIT_NAME + 1] = {0};
    for (int load = 0; load < choice->origin->wire.count; load++) {
        by_fit[sources_fit(sources, choice->origin->sources[load], language,
                           &choice->function->definition)] |= 1U << load;
    }
    return by_fit[FIT_NAME] ? by_fit[FIT_NAME] : by_fit[FIT_LINES];
}

static void choose_by_text(Chooser *chooser, Choice *choice, const SeamLanguage *language) {
    choice->fitting = (1U << choice->origin->wire.count) - 1;
    if (only_load(choice->origin, choice->fitting) == NO_LOAD && !is_top_level(choice->function)) {
        choice->fitting = find_fitting(&chooser->naming->capture->files->sources, choice, language);
    }
    const int load = only_load(choice->origin, choice->fitting);
    if (load != NO_LOAD) {
        decide(chooser, choice, load);
        choice->fitting = 0;
    }
}

/* The callers of a frame that are the top levels of files of its path. */
typedef struct TopLevels {
    size_t count;
    const Source *innermost;
} TopLevels;

static const RawFunction *function_of(const Naming *naming, const RawFrame *frame) {
    return frame->kind == RAW_SCRIPT ? interner_get(&naming->functions, &frame->id, sizeof(WireId))
                                     : NULL;
}

static TopLevels find_top_levels(const Naming *naming, RawStackId callers, const char *path) {
    TopLevels found = {0};
    for (; callers; callers = samples_node(&naming->samples, callers)->parent) {
        const RawFunction *caller =
            function_of(naming, &samples_node(&naming->samples, callers)->frame);
        if (caller && is_top_level(caller) && sources_is_same_path(caller->file, path) &&
            found.count++ == 0) {
            found.innermost = caller->source;
        }
    }
    return found;
}

static int load_of_source(const Choice *choice, const Source *source) {
    for (int load = 0; load < choice->origin->wire.count; load++) {
        if (choice->fitting >> load & 1 && choice->origin->sources[load] == source) {
            return load;
        }
    }
    return NO_LOAD;
}

/* A function that is the same but for its source. Its id is from the end that nothing else uses. */
static WireId with_source(Chooser *chooser, const RawFunction *function, Source *source) {
    if (function->source == source) {
        return function->wire.id;
    }
    WireId *id = interner_put(&chooser->copies, &(CopyKey){function, source}, sizeof(CopyKey));
    if (!*id) {
        *id = UINT32_MAX - interner_count(&chooser->copies);
        RawFunction *copy = interner_put(&chooser->naming->functions, id, sizeof *id);
        *copy = *function;
        copy->wire.id = *id;
        copy->source = source;
    }
    return *id;
}

/* Returns the function that a frame is to have. */
static WireId choose_by_callers(Chooser *chooser, Choice *choice, RawStackId callers) {
    const RawFunction *function = choice->function;
    const TopLevels above = find_top_levels(chooser->naming, callers, function->file);
    int load = load_of_source(choice, above.innermost);
    if (is_top_level(function)) {
        load = running_load(choice->origin, above.count);
    } else if (choice->is_replaced_by_name) {
        load = load == NO_LOAD || load == latest_fitting(choice) ? latest_fitting(choice) : NO_LOAD;
    } else if (load == NO_LOAD || choice->is_decided) {
        return function->wire.id;
    }
    if (!choice->is_decided) {
        decide(chooser, choice, load);
    }
    return with_source(chooser, function, source_of(chooser, choice, load));
}

static void rewrite_stacks(Chooser *chooser) {
    Naming *naming = chooser->naming;
    const RawStackId count = samples_node_count(&naming->samples);
    RawStackId *rewritten = memory_allocate(count + 1, sizeof *rewritten);
    for (RawStackId id = 1; id <= count; id++) {
        RawFrame frame = samples_node(&naming->samples, id)->frame;
        const RawStackId callers = rewritten[samples_node(&naming->samples, id)->parent];
        Choice *choice = frame.kind == RAW_SCRIPT
                             ? interner_get(&chooser->choices, &frame.id, sizeof frame.id)
                             : NULL;
        if (choice && choice->fitting) {
            frame.id = choose_by_callers(chooser, choice, callers);
        }
        rewritten[id] = samples_push(&naming->samples, callers, &frame);
    }
    ARRAY_EACH(sample, &naming->samples.all)
        sample->stack = rewritten[sample->stack];
    free(rewritten);
}

static int choose_by_elimination(const Chooser *chooser, const Choice *choice) {
    unsigned left = choice->fitting;
    for (int load = 0; load < choice->origin->wire.count; load++) {
        left &= ~((unsigned)(find_other_object(chooser, choice, load) != NULL) << load);
    }
    return only_load(choice->origin, left);
}

static void choose_rest(Chooser *chooser, Choice *choice) {
    if (choice->is_decided) {
        return;
    }
    /* A top level that is on no stack has only been counted, most likely as it was loaded. */
    const bool is_latest = choice->is_replaced_by_name || is_top_level(choice->function);
    decide(chooser, choice,
           is_latest ? latest_fitting(choice) : choose_by_elimination(chooser, choice));
}

/* Two top levels that seem to be one load's were compiled first and run later, in any order. */
static void doubt_top_level(Chooser *chooser, Choice *choice) {
    const int load = load_of_source(choice, choice->function->source);
    Choice *other = is_top_level(choice->function) && load != NO_LOAD
                        ? find_other_object(chooser, choice, load)
                        : NULL;
    if (other) {
        decide(chooser, choice, NO_LOAD);
        decide(chooser, other, NO_LOAD);
    }
}

static bool replaces_functions(const Capture *capture, const char *language) {
    ARRAY_EACH(runtime, &capture->processes.runtimes) {
        if (wire_capabilities(&runtime->wire) & SEAM_REPLACES_FUNCTIONS &&
            strcmp(runtime->language, language) == 0) {
            return true;
        }
    }
    return false;
}

/* Returns whether any function's text leaves a choice. */
static bool list_choices(Chooser *chooser) {
    Naming *naming = chooser->naming;
    bool has_open_choice = false;
    INTERNER_EACH(index, &naming->functions) {
        RawFunction *function = interner_at(&naming->functions, index);
        const Origin *origin = sources_origin(&naming->capture->files->sources, function->wire.id);
        if (origin) {
            const SeamLanguage *language = naming_language(naming, function->language);
            Choice *choice = interner_put(&chooser->choices, &function->wire.id, sizeof(WireId));
            *choice = (Choice){function, origin,
                               .is_replaced_by_name = replaces_functions(chooser->naming->capture,
                                                                         function->language)};
            choose_by_text(chooser, choice, language);
            has_open_choice = has_open_choice || choice->fitting;
        }
    }
    return has_open_choice;
}

void source_choice_apply(Naming *naming) {
    Chooser chooser = {naming, INTERNER_OF(Choice), INTERNER_OF(Choice *), INTERNER_OF(WireId)};
    if (list_choices(&chooser)) {
        rewrite_stacks(&chooser);
    }
    INTERNER_EACH(index, &chooser.choices)
        choose_rest(&chooser, interner_at(&chooser.choices, index));
    INTERNER_EACH(index, &chooser.choices)
        doubt_top_level(&chooser, interner_at(&chooser.choices, index));
    interner_free(&chooser.choices);
    interner_free(&chooser.claims);
    interner_free(&chooser.copies);
}
