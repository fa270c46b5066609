#include "excerpts/machine_code.h"

#include "arch/arch.h"
#include "base/interruption.h"
#include "base/memory.h"
#include "excerpts/code_copy.h"

enum {
    PIECE_SIZE = 256,        /* what is kept or left out together: about 60 instructions */
    LEAST_BUDGET = 16 << 10, /* it packs to about two thirds */
    MOST_BUDGET = 1 << 20,
};

/* The parts of a sample's time that other pieces get, beside the whole that its own gets. */
static const double NEIGHBOUR_WORTH = 0.25; /* a loop may cross into the next piece */
static const double FUNCTION_WORTH = 0.5;   /* spread over the code, so that hot code is whole */
static const double CALLER_WORTH = 0.002;   /* a factor on all those, where it is under a call */

/* One compilation, or one native function. */
typedef struct Candidate {
    CodeBytes code;
    double worth;
    size_t first_piece;
} Candidate;

typedef struct Piece {
    double worth;
    bool is_kept;
} Piece;

typedef struct Chooser {
    Naming *naming;
    Profile *profile;
    ARRAY(Candidate) candidates; /* those of generated code first, in the order of their ids */
    ARRAY(Piece) pieces;
    Interner by_site; /* from a native function and an address in it, to the candidate's index */
} Chooser;

static size_t count_pieces(const Candidate *candidate) {
    return (candidate->code.size + (size_t)PIECE_SIZE - 1) / PIECE_SIZE;
}

static void add_candidate(Chooser *chooser, CodeBytes code) {
    const Candidate candidate = {.code = code, .first_piece = chooser->pieces.count};
    ARRAY_PUSH(&chooser->candidates, candidate);
    for (size_t i = count_pieces(&candidate); i > 0; i--) {
        ARRAY_PUSH(&chooser->pieces, (Piece){0});
    }
}

static void add_generated(Chooser *chooser) {
    const Naming *naming = chooser->naming;
    INTERNER_EACH(id, &naming->code_sites) {
        const RawCodeId raw_id = *(const RawCodeId *)interner_key(&naming->code_sites, id);
        const RawCode *raw = code_log_at(&naming->capture->definitions.code, raw_id);
        const Bytes *blob = definitions_blob(&naming->capture->definitions, raw->bytes_blob);
        CodeBytes code = {.id = id, .raw = raw_id, .address = raw->start};
        code.bytes = blob ? blob->items : raw->bytes;
        code.size = blob && blob->count < raw->length ? (uint32_t)blob->count : raw->length;
        code.size = code.bytes ? code.size : 0;
        add_candidate(chooser, code);
    }
}

static void add_native(Chooser *chooser) {
    const Interner *sites = &chooser->naming->native_sites;
    Interner by_start = {0};
    const size_t generated_count = chooser->candidates.count;
    INTERNER_EACH(id, sites) {
        const NativeSite *site = interner_at(sites, id);
        if (!site->image || !site->image->binary || site->frames.count == 0) {
            continue;
        }
        const Location *frame = &site->frames.items[0];
        const uint64_t start_key[] = {frame->function, site->function_start};
        const uint64_t site_key[] = {frame->function, frame->address};
        const size_t index =
            generated_count + interner_add(&by_start, start_key, sizeof start_key) - 1;
        if (index == chooser->candidates.count) {
            size_t size = 0;
            const char *bytes =
                binary_function_code(site->image->binary, site->function_start, &size);
            add_candidate(chooser, (CodeBytes){.bytes = bytes,
                                               .size = size < UINT32_MAX ? (uint32_t)size : 0,
                                               .address = site->function_start,
                                               .image = site->image,
                                               .function = frame->function});
        }
        *(size_t *)interner_put(&chooser->by_site, site_key, sizeof site_key) = index;
    }
    interner_free(&by_start);
}

static void add_worth(Chooser *chooser, const Location *frame, double worth) {
    const uint64_t key[] = {frame->function, frame->address};
    const size_t *index =
        frame->code ? &(size_t){frame->code - 1} : interner_get(&chooser->by_site, key, sizeof key);
    Candidate *candidate = index ? &chooser->candidates.items[*index] : NULL;
    if (!candidate || frame->address - candidate->code.address >= candidate->code.size) {
        return;
    }
    const size_t at = (frame->address - candidate->code.address) / PIECE_SIZE;
    Piece *pieces = &chooser->pieces.items[candidate->first_piece];
    candidate->worth += worth;
    pieces[at].worth += worth;
    if (at > 0) {
        pieces[at - 1].worth += NEIGHBOUR_WORTH * worth;
    }
    if (at + 1 < count_pieces(candidate)) {
        pieces[at + 1].worth += NEIGHBOUR_WORTH * worth;
    }
}

static void weigh_pieces(Chooser *chooser, const Dataset *dataset) {
    const Profile *profile = chooser->profile;
    double *worths = memory_allocate(profile->stacks.count, 2 * sizeof *worths);
    double *under_calls = worths + profile->stacks.count;
    ARRAY_EACH(entry, &dataset->entries)
        worths[entry->stack] += (double)entry->value;
    for (StackId id = profile->stacks.count - 1; id > 0; id--) {
        const Location *frame = profile_leaf(profile, id);
        const StackId parent = profile->stacks.items[id].parent;
        const bool is_machine_frame = frame->address && !frame->is_inlined;
        const double worth = worths[id] + CALLER_WORTH * under_calls[id];
        if (is_machine_frame && worth > 0) {
            add_worth(chooser, frame, worth);
        }
        (is_machine_frame ? under_calls : worths)[parent] += worths[id];
        under_calls[parent] += under_calls[id];
    }
    ARRAY_EACH(candidate, &chooser->candidates) {
        const size_t count = count_pieces(candidate);
        for (size_t i = 0; i < count; i++) {
            chooser->pieces.items[candidate->first_piece + i].worth +=
                FUNCTION_WORTH * candidate->worth / (double)count;
        }
    }
    free(worths);
}

typedef struct Ranked {
    Piece *piece;
    uint32_t size;
} Ranked;

static int compare_ranked(const void *left, const void *right, void *context) {
    (void)context;
    const Piece *a = ((const Ranked *)left)->piece;
    const Piece *b = ((const Ranked *)right)->piece;
    return a->worth != b->worth ? COMPARE(b->worth, a->worth) : COMPARE(a, b);
}

static void keep_worthiest(Chooser *chooser, int64_t budget) {
    ARRAY(Ranked) ranking = {0};
    ARRAY_EACH(candidate, &chooser->candidates) {
        for (size_t i = 0; candidate->worth > 0 && i < count_pieces(candidate); i++) {
            const size_t left = candidate->code.size - i * PIECE_SIZE;
            ARRAY_PUSH(&ranking, (Ranked){&chooser->pieces.items[candidate->first_piece + i],
                                          left < PIECE_SIZE ? (uint32_t)left : PIECE_SIZE});
        }
    }
    ARRAY_SORT(&ranking, compare_ranked, NULL);
    for (size_t i = 0; i < ranking.count && budget > 0; i++) {
        ranking.items[i].piece->is_kept = true;
        budget -= ranking.items[i].size;
    }
    ARRAY_FREE(&ranking);
}

static void copy_kept(const Chooser *chooser, CodeCopier *copier, const Candidate *candidate) {
    const size_t count = count_pieces(candidate);
    ByteRanges ranges = {0};
    for (size_t start = 0, end = 0; start < count; start = end + 1) {
        for (end = start;
             end < count && chooser->pieces.items[candidate->first_piece + end].is_kept;) {
            end++;
        }
        if (end > start) {
            ARRAY_PUSH(&ranges, (ByteRange){start * PIECE_SIZE,
                                            end < count ? end * PIECE_SIZE : candidate->code.size});
        }
    }
    if (ranges.count > 0 && !interruption_has_come()) {
        code_copy_add(copier, &candidate->code, &ranges);
    }
    ARRAY_FREE(&ranges);
}

/* A sample or a stack takes three to five bytes of the file, so a large one grows by a fifth. */
static int64_t choose_budget(const Profile *profile, const Dataset *dataset) {
    const size_t rows = dataset->entries.count + profile->stacks.count;
    return (int64_t)MIN(MAX(rows, LEAST_BUDGET), MOST_BUDGET);
}

/* A file that libseam saved may come from another processor. */
static int64_t find_machine(const Capture *capture) {
    if (interner_count(&capture->definitions.modules) == 0) {
        return ARCH_ELF_MACHINE;
    }
    const RawModule *first = interner_at(&capture->definitions.modules, 1);
    return first->image->module.machine == EM_AARCH64 ? EM_AARCH64 : EM_X86_64;
}

void machine_code_add(Naming *naming) {
    Profile *profile = naming->builder->profile;
    const Dataset *cpu = profile_dataset(profile, "cpu");
    if (!cpu) {
        return;
    }
    Chooser chooser = {.naming = naming, .profile = profile, .by_site = INTERNER_OF(size_t)};
    profile->recording.machine = find_machine(naming->capture);
    add_generated(&chooser);
    add_native(&chooser);
    weigh_pieces(&chooser, cpu);
    keep_worthiest(&chooser, choose_budget(profile, cpu));
    CodeCopier copier = code_copy_open(naming);
    ARRAY_EACH(candidate, &chooser.candidates)
        copy_kept(&chooser, &copier, candidate);
    code_copy_close(&copier);
    ARRAY_FREE(&chooser.candidates);
    ARRAY_FREE(&chooser.pieces);
    interner_free(&chooser.by_site);
}
