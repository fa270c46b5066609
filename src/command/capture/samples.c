#include "capture/samples.h"

void samples_free(Samples *samples) {
    ARRAY_FREE(&samples->all);
    interner_free(&samples->by_id);
    interner_free(&samples->nodes);
    ARRAY_FREE(&samples->frames);
    ARRAY_FREE(&samples->path);
}

static void index_sample(Samples *samples, size_t index) {
    const WireId id = samples->all.items[index].id;
    if (id) {
        samples->by_id.value_size = sizeof index;
        *(size_t *)interner_put(&samples->by_id, &id, sizeof id) = index;
    }
}

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const RawSample *)left)->time, ((const RawSample *)right)->time);
}

Samples samples_fork(const Samples *original, int64_t end) {
    Samples copy = {.base = &original->nodes};
    ARRAY_RESERVE(&copy.all, original->all.count);
    ARRAY_EACH(sample, &original->all) {
        if (sample->id || sample->time <= end) {
            ARRAY_PUSH(&copy.all, *sample);
        }
    }
    ARRAY_SORT(&copy.all, compare_times, NULL);
    for (size_t i = 0; i < copy.all.count; i++) {
        index_sample(&copy, i);
    }
    return copy;
}

void samples_add(Samples *samples, const RawSample *sample) {
    ARRAY_PUSH(&samples->all, *sample);
    index_sample(samples, samples->all.count - 1);
}

const RawSample *samples_find(const Samples *samples, WireId id) {
    const size_t *index = interner_get(&samples->by_id, &id, sizeof id);
    return index ? &samples->all.items[*index] : NULL;
}

RawStackId samples_push(Samples *samples, RawStackId parent, const RawFrame *frame) {
    const RawNode node = {.frame = *frame, .parent = parent};
    const RawStackId base_count = samples_base_count(samples);
    const RawStackId shared = samples->base && parent <= base_count
                                  ? interner_find(samples->base, &node, sizeof node)
                                  : 0;
    return shared ? shared : base_count + interner_add(&samples->nodes, &node, sizeof node);
}

void samples_list_frames(Samples *samples, const Samples *from, RawStackId stack) {
    size_t depth = 0;
    for (RawStackId id = stack; id; id = samples_node(from, id)->parent) {
        depth++;
    }
    ARRAY_RESERVE(&samples->frames, depth);
    samples->frames.count = depth;
    while (depth > 0) {
        const RawNode *node = samples_node(from, stack);
        samples->frames.items[--depth] = node->frame;
        stack = node->parent;
    }
}

RawStackId samples_intern_frames(Samples *samples) {
    const RawFrames *frames = &samples->frames;
    size_t shared = 0;
    while (shared < frames->count && shared < samples->path.count &&
           memcmp(&samples_node(samples, samples->path.items[shared])->frame,
                  &frames->items[shared], sizeof(RawFrame)) == 0) {
        shared++;
    }
    samples->path.count = shared;
    for (size_t i = shared; i < frames->count; i++) {
        ARRAY_PUSH(&samples->path,
                   samples_push(samples, i ? samples->path.items[i - 1] : 0, &frames->items[i]));
    }
    return frames->count > 0 ? *ARRAY_LAST(&samples->path) : 0;
}
