/* Weighs the sampled allocations, and charges them to their stacks. */
#include <math.h>

#include "assemble/assembly.h"
#include "assemble/live_blocks.h"
#include "base/clock.h"

enum { BYTES, OBJECTS, LIVE_BYTES, LIVE_OBJECTS, PEAK_BYTES, DATASET_COUNT };

static const char *const metrics[DATASET_COUNT][2] = {[BYTES] = {"alloc", "bytes"},
                                                      [OBJECTS] = {"alloc_objects", "count"},
                                                      [LIVE_BYTES] = {"live", "bytes"},
                                                      [LIVE_OBJECTS] = {"live_objects", "count"},
                                                      [PEAK_BYTES] = {"peak", "bytes"}};

/* Seam's wrappers and C++'s new only pass a request on, so it is their caller's. */
static StackId find_requester(const Assembly *assembly, StackId stack) {
    const Profile *profile = assembly->profile;
    for (; stack; stack = profile->stacks.items[stack].parent) {
        const Function *function =
            &profile->functions.items[profile_leaf(profile, stack)->function];
        const char *name = profile_string(profile, function->name);
        if (strcmp(name, "(seam)") != 0 &&
            strncmp(name, "operator new", strlen("operator new")) != 0) {
            break;
        }
    }
    return stack;
}

static Block weigh(Assembly *assembly, const WireAllocation *wire, const WireFree *ending) {
    const ThreadSummary *summary = assembly_thread(assembly, wire->thread);
    const RawSample *raw = samples_find(&assembly->naming.samples, wire->id);
    const StackId stack =
        raw ? find_requester(assembly, layering_stack(&assembly->layering, raw->stack)) : 0;
    const double objects = -1 / expm1(-(double)wire->size / (double)wire->interval);
    const int64_t time = raw ? raw->time - assembly->options->start : 0;
    return (Block){.entry = {.time = time > 0 ? time - time % MICROSECOND : 0,
                             .thread = summary->id,
                             .stack = stack ? stack : assembly_unsampled(assembly, summary),
                             .samples = 1},
                   .allocated_at = 2 * (Turn)wire->id,
                   .freed_at = ending ? 2 * (Turn)ending->last_id + 1 : NEVER,
                   .allocated_in = wire->phase,
                   .freed_in = ending ? ending->phase : WIRE_PHASE_WORK,
                   .process = summary->execution ? summary->execution->process->wire.id : 0,
                   .bytes = objects * (double)wire->size,
                   .objects = objects};
}

static int compare_blocks(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Block *)left)->entry.time, ((const Block *)right)->entry.time);
}

static Blocks list_blocks(Assembly *assembly) {
    const AllocationLog *log = &assembly->capture->period.allocations;
    Interner frees = INTERNER_OF(WireFree);
    Blocks blocks = {0};
    ARRAY_EACH(each, &log->frees)
        *(WireFree *)interner_put(&frees, &each->allocation, sizeof(WireId)) = *each;
    ARRAY_EACH(wire, &log->allocations)
        ARRAY_PUSH(&blocks, weigh(assembly, wire, interner_get(&frees, &wire->id, sizeof(WireId))));
    ARRAY_SORT(&blocks, compare_blocks, NULL);
    interner_free(&frees);
    return blocks;
}

typedef struct Change {
    Turn turn;
    double bytes;
} Change;

static int compare_changes(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Change *)left)->turn, ((const Change *)right)->turn);
}

/* When most bytes were live. */
static Turn find_peak(const Blocks *blocks) {
    ARRAY(Change) changes = {0};
    ARRAY_EACH(block, blocks) {
        ARRAY_PUSH(&changes, (Change){block->allocated_at, block->bytes});
        ARRAY_PUSH(&changes, (Change){block->freed_at, -block->bytes});
    }
    ARRAY_SORT(&changes, compare_changes, NULL);
    Change peak = {0};
    double live = 0;
    ARRAY_EACH(change, &changes) {
        live += change->bytes;
        peak = live > peak.bytes ? (Change){change->turn, live} : peak;
    }
    ARRAY_FREE(&changes);
    return peak.turn;
}

static bool is_live_at(const Block *block, Turn moment) {
    return block->allocated_at <= moment && moment < block->freed_at;
}

static int64_t count_objects(const Blocks *blocks, Turn moment) {
    double count = 0;
    ARRAY_EACH(block, blocks)
        count += is_live_at(block, moment) ? block->objects : 0;
    return llround(fmin(count, UINT32_MAX));
}

/* Each stack carries its fractions on, or rounding would bias the counts of large blocks. */
static Dataset make_dataset(Profile *profile, const Blocks *blocks, int metric, Turn peak) {
    const bool is_count = metric == OBJECTS || metric == LIVE_OBJECTS;
    const bool is_all = metric == BYTES || metric == OBJECTS;
    Dataset dataset = {.metric = profile_add_string(profile, metrics[metric][0]),
                       .unit = profile_add_string(profile, metrics[metric][1])};
    ARRAY(double) fractions = {0};
    double room = (double)(INT64_MAX / 2);
    ARRAY_EACH(block, blocks) {
        const double value = is_count ? block->objects : block->bytes;
        const bool counts =
            metric == PEAK_BYTES ? is_live_at(block, peak) : is_all || block->is_held;
        if (counts && value < room) {
            double *fraction = ARRAY_AT(&fractions, block->entry.stack);
            Entry entry = block->entry;
            entry.value = llround(value + *fraction);
            *fraction += value - (double)entry.value;
            room -= value;
            ARRAY_PUSH(&dataset.entries, entry);
        }
    }
    ARRAY_FREE(&fractions);
    return dataset;
}

void assembly_add_allocations(Assembly *assembly) {
    Profile *profile = assembly->profile;
    Blocks blocks = list_blocks(assembly);
    const Turn peak = find_peak(&blocks);
    blocks_find_held(&blocks);
    assembly->peak_objects = count_objects(&blocks, peak);
    for (int metric = 0; metric < DATASET_COUNT; metric++) {
        ARRAY_PUSH(&profile->datasets, make_dataset(profile, &blocks, metric, peak));
    }
    if (blocks.count > 0) {
        /* A profile opens on its first dataset. */
        Dataset *datasets = profile->datasets.items;
        const size_t index = profile->datasets.count - DATASET_COUNT;
        const Dataset bytes = datasets[index];
        memmove(datasets + 1, datasets, index * sizeof *datasets);
        datasets[0] = bytes;
    } else {
        NAMING_WARN(&assembly->naming,
                    "--alloc sampled nothing. The program allocated only a few kilobytes, "
                    "or has an allocator of its own that does not report to Seam.");
    }
    if (assembly->capture->period.allocations.has_lost_records) {
        NAMING_WARN(&assembly->naming,
                    "There was no room for some allocations or frees, so the figures for "
                    "memory are off. Raise --buffer, or lower --hz.");
    }
    ARRAY_FREE(&blocks);
}
