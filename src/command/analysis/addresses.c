#include "analysis/addresses.h"

typedef ARRAY(Bucket) Hits;

int bucket_compare(const void *left, const void *right, void *context) {
    (void)context;
    const Bucket *a = left;
    const Bucket *b = right;
    int order = COMPARE(a->module, b->module);
    order = order ? order : COMPARE(a->address, b->address);
    return order ? order : COMPARE(a->function, b->function);
}

StackId addresses_running(const Profile *profile, StackId stack) {
    for (; stack; stack = profile->stacks.items[stack].parent) {
        const Location *frame = profile_leaf(profile, stack);
        if (frame->address) {
            return stack;
        }
        const Function *function = &profile->functions.items[frame->function];
        if (!function->file && !function->module && frame->layer != SEAM_LAYER_KERNEL) {
            break;
        }
    }
    return 0;
}

static void add_hit(Hits *hits, const Selection *selection, const Path *path,
                    const AddressOptions *options) {
    const Profile *profile = selection->profile;
    const Stack *stacks = profile->stacks.items;
    StackId stack = addresses_running(profile, path->stack);
    const Location *leaf = profile_leaf(profile, stack);
    bool is_listed = selection_lists(selection, ARRAY_LAST(&path->frames)->function) ||
                     selection_lists(selection, leaf->function);
    while (profile_leaf(profile, stack)->is_inlined && stacks[stack].parent) {
        stack = stacks[stack].parent;
        is_listed |= selection_lists(selection, profile_leaf(profile, stack)->function);
    }
    const FunctionId function = profile_leaf(profile, stack)->function;
    const Bucket hit = {.module = leaf->code ? 0 : profile->functions.items[function].module,
                        .address = leaf->address,
                        .self = path->cost,
                        .function = function};
    if (is_listed && hit.address && hit.address >= options->start &&
        (!options->end || hit.address < options->end)) {
        ARRAY_PUSH(hits, hit);
    }
}

static uint64_t bucket_start(const Bucket *hit, uint64_t origin, uint64_t size) {
    return hit->address - (hit->address - origin) % size;
}

static int compare_values(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)right, *(const int64_t *)left);
}

/* Whether a screenful of such buckets holds most of the cost. The hits are sorted. */
static bool fits_screen(const Hits *hits, uint64_t origin, uint64_t size) {
    const double most = 0.8; /* the rest is often scattered, and would make every bucket huge */
    ARRAY(int64_t) values = {0};
    int64_t whole = 0;
    int64_t shown = 0;
    ARRAY_EACH(hit, hits) {
        if (values.count == 0 || hit->module != hit[-1].module ||
            bucket_start(hit, origin, size) != bucket_start(hit - 1, origin, size)) {
            ARRAY_PUSH(&values, 0);
        }
        *ARRAY_LAST(&values) += hit->self.value;
        whole += hit->self.value;
    }
    ARRAY_SORT(&values, compare_values, NULL);
    for (size_t i = 0; i < values.count && i < ADDRESSES_SCREENFUL; i++) {
        shown += values.items[i];
    }
    ARRAY_FREE(&values);
    return (double)shown >= most * (double)whole;
}

static uint64_t choose_size(const Hits *hits, uint64_t origin) {
    enum { LARGEST = 1 << 20 };
    uint64_t size = 1;
    while (size < LARGEST && !fits_screen(hits, origin, size)) {
        size *= 2;
    }
    return size;
}

/* The hits are at the starts of their buckets, and sorted. */
static void sum_hits(Histogram *histogram, const Hits *hits) {
    int64_t of_function = 0;
    int64_t most = 0;
    ARRAY_EACH(hit, hits) {
        const bool is_new =
            hit == hits->items || hit->module != hit[-1].module || hit->address != hit[-1].address;
        if (is_new) {
            ARRAY_PUSH(&histogram->buckets,
                       (Bucket){.module = hit->module, .address = hit->address});
            most = 0;
        }
        Bucket *bucket = ARRAY_LAST(&histogram->buckets);
        if (is_new || hit->function != hit[-1].function) {
            bucket->function_count++;
            of_function = 0;
        }
        cost_add(&bucket->self, &hit->self);
        of_function += hit->self.value;
        if (of_function > most) {
            most = of_function;
            bucket->function = hit->function;
        }
    }
}

Histogram addresses_compute(const Selection *selection, const AddressOptions *options) {
    Hits hits = {0};
    SELECTION_EACH(path, selection)
        add_hit(&hits, selection, &path, options);
    ARRAY_SORT(&hits, bucket_compare, NULL);
    Histogram histogram = {.bucket_size = options->bucket_size
                                              ? options->bucket_size
                                              : choose_size(&hits, options->start)};
    ARRAY_EACH(hit, &hits)
        hit->address = bucket_start(hit, options->start, histogram.bucket_size);
    ARRAY_SORT(&hits, bucket_compare, NULL);
    sum_hits(&histogram, &hits);
    ARRAY_FREE(&hits);
    return histogram;
}
