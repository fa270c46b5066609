#include "diff/matching.h"

#include <regex.h>

#include "base/file.h"
#include "base/memory.h"

/* What two functions may have in common. */
enum {
    NAME = 1 << 0,
    STEM = 1 << 1, /* the name without what a compiler numbers anew in each build */
    SIGNATURE = 1 << 2,
    MODULE = 1 << 3,
    PATH = 1 << 4,
    PATH_END = 1 << 5, /* as much as tells the file from the profile's others */
    FILE_NAME = 1 << 6,
    LINE = 1 << 7,
    TEXT = 1 << 8, /* of its first line */
    LENGTH = 1 << 9,
};

/*
 * The functions that are still unmatched are grouped by each of these in turn. A group with as many
 * on either side is paired in the order of its lines. Text comes before the line, since an edit
 * can move one anonymous function to where another was.
 */
static const unsigned rounds[] = {
    NAME | SIGNATURE | MODULE | PATH | LINE | TEXT | LENGTH,
    NAME | SIGNATURE | PATH_END | TEXT | LENGTH,
    NAME | SIGNATURE | PATH_END | TEXT,
    NAME | SIGNATURE | MODULE | PATH_END,
    NAME | PATH_END | LINE,
    NAME | PATH_END | LENGTH,
    STEM | FILE_NAME,
    STEM | MODULE,
    STEM,
};

/* GCC's and LLVM's clones, Rust's hashes, Java's lambdas, and the line in a folded stack's name. */
#define UNSTABLE_ENDING                                                            \
    "(\\.(constprop|isra|part|lto_priv|llvm|__uniq)\\.[0-9]+)+$|::h[0-9a-f]{16}$|" \
    "\\$\\$Lambda[$0-9]*[/.]0x[0-9a-f]+|:[0-9]+[)>]$"

typedef struct Candidate {
    const Selection *run;
    FunctionId function;
    uint32_t number; /* zero in the run that is being matched */
    uint32_t group;
} Candidate;

typedef ARRAY(Candidate) Candidates;

typedef struct Matcher {
    regex_t unstable;
    Candidates known; /* by number, less one: the function as it was last seen */
    Bytes key;
} Matcher;

static const Function *function_of(const Candidate *candidate) {
    return &candidate->run->profile->functions.items[candidate->function];
}

static void add_text(Bytes *key, bool is_wanted, const char *text) {
    if (is_wanted && text) {
        bytes_append_text(key, text);
    }
    bytes_append(key, "", 1);
}

static void add_name(Matcher *matcher, const char *name, bool is_stem) {
    regmatch_t part;
    if (is_stem && regexec(&matcher->unstable, name, 1, &part, 0) == 0) {
        bytes_append(&matcher->key, name, part.rm_so);
        name += part.rm_eo;
    }
    add_text(&matcher->key, true, name);
}

static uint32_t group_of(Matcher *matcher, Interner *groups, const Candidate *candidate,
                         unsigned traits) {
    const Profile *profile = candidate->run->profile;
    const Function *function = function_of(candidate);
    const char *path = profile_string(profile, function->file);
    const char *text =
        traits & TEXT ? profile_source(profile, function->file, function->line) : NULL;
    const uint32_t numbers[] = {
        traits & LINE ? function->line : 0,
        traits & LENGTH && function->last_line ? function->last_line - function->line : 0};
    Bytes *key = &matcher->key;
    key->count = 0;
    /* Other formats keep a name and its prefix as one. */
    add_name(matcher, selection_label(candidate->run, candidate->function)->name, traits & STEM);
    add_text(key, traits & SIGNATURE, profile_string(profile, function->signature));
    add_text(key, traits & MODULE,
             path_base(profile_string(profile, profile->modules.items[function->module].path)));
    add_text(key, traits & PATH, path);
    add_text(key, traits & PATH_END, candidate->run->labels.tails[function->file]);
    add_text(key, traits & FILE_NAME, path_base(path));
    add_text(key, text, text ? text + strspn(text, " \t") : NULL);
    bytes_append(key, numbers, sizeof numbers);
    return interner_add(groups, key->items, key->count);
}

/* Within a group, the known come first. */
static int compare_candidates(const void *left, const void *right, void *context) {
    (void)context;
    const Candidate *a = left;
    const Candidate *b = right;
    int order = COMPARE(a->group, b->group);
    order = order ? order : COMPARE(!a->number, !b->number);
    order = order ? order : COMPARE(function_of(a)->line, function_of(b)->line);
    order = order ? order : COMPARE(function_of(a)->variant, function_of(b)->variant);
    return order ? order
                 : strverscmp(selection_label(a->run, a->function)->unique,
                              selection_label(b->run, b->function)->unique);
}

/* Leaves in `open` those that find no partner. */
static void pair_up(Matcher *matcher, Candidates *open, unsigned traits, uint32_t *numbers) {
    Interner groups = {0};
    size_t kept = 0;
    ARRAY_EACH(candidate, open)
        candidate->group = group_of(matcher, &groups, candidate, traits);
    ARRAY_SORT(open, compare_candidates, NULL);
    for (size_t start = 0, end = 0; start < open->count; start = end) {
        size_t known = 0;
        for (; end < open->count && open->items[end].group == open->items[start].group; end++) {
            known += open->items[end].number != 0;
        }
        if (2 * known != end - start) {
            memmove(&open->items[kept], &open->items[start], (end - start) * sizeof(Candidate));
            kept += end - start;
            continue;
        }
        for (size_t i = start; i < start + known; i++) {
            Candidate partner = open->items[i + known];
            numbers[partner.function] = partner.number = open->items[i].number;
            matcher->known.items[partner.number - 1] = partner;
        }
    }
    open->count = kept;
    interner_free(&groups);
}

static uint32_t *match_run(Matcher *matcher, const Selection *run) {
    uint32_t *numbers = memory_allocate(run->profile->functions.count, sizeof *numbers);
    Candidates open = {0};
    ARRAY_EACH(known, &matcher->known)
        ARRAY_PUSH(&open, *known);
    for (FunctionId id = 1; id < run->profile->functions.count; id++) {
        if (run->is_shown[id] || counts_of_function(&run->counts, id).is_known ||
            run->graph.nodes) {
            ARRAY_PUSH(&open, (Candidate){.run = run, .function = id});
        }
    }
    for (size_t i = 0; i < COUNT_OF(rounds) && matcher->known.count > 0; i++) {
        pair_up(matcher, &open, rounds[i], numbers);
    }
    ARRAY_EACH(candidate, &open) {
        if (!candidate->number) {
            numbers[candidate->function] = candidate->number = matcher->known.count + 1;
            ARRAY_PUSH(&matcher->known, *candidate);
        }
    }
    ARRAY_FREE(&open);
    return numbers;
}

Matching matching_compute(const Selection *runs, size_t run_count) {
    Matcher matcher = {0};
    Matching matching = {.numbers = memory_allocate(run_count, sizeof(uint32_t *)),
                         .run_count = run_count};
    memory_checked(regcomp(&matcher.unstable, UNSTABLE_ENDING, REG_EXTENDED) == 0 ? &matcher
                                                                                  : NULL);
    for (size_t run = 0; run < run_count; run++) {
        matching.numbers[run] = match_run(&matcher, &runs[run]);
    }
    matching.count = matcher.known.count;
    regfree(&matcher.unstable);
    ARRAY_FREE(&matcher.known);
    ARRAY_FREE(&matcher.key);
    return matching;
}

void matching_free(Matching *matching) {
    for (size_t run = 0; run < matching->run_count; run++) {
        free(matching->numbers[run]);
    }
    free(matching->numbers);
}
