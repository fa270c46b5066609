#include "capture/capture.h"

#include "base/memory.h"

void capture_init(Capture *capture) {
    *capture = (Capture){.threads = INTERNER_OF(RawThread),
                         .modules = INTERNER_OF(RawModule),
                         .functions = INTERNER_OF(RawFunction),
                         .stacks_by_id = INTERNER_OF(size_t),
                         .programs = INTERNER_OF(bool),
                         .blobs = INTERNER_OF(RawBlob),
                         .processes = INTERNER_OF(RawProcess),
                         .processes_by_pid = INTERNER_OF(WireIds)};
    measure_log_init(&capture->measures);
    images_init(&capture->images);
    sources_init(&capture->sources);
}

void capture_free(Capture *capture) {
    INTERNER_EACH(id, &capture->blobs)
        ARRAY_FREE(&((RawBlob *)interner_at(&capture->blobs, id))->bytes);
    INTERNER_EACH(id, &capture->processes)
        ARRAY_FREE(&((RawProcess *)interner_at(&capture->processes, id))->code_events);
    INTERNER_EACH(id, &capture->processes_by_pid)
        ARRAY_FREE((WireIds *)interner_at(&capture->processes_by_pid, id));
    Interner *interners[] = {&capture->threads,          &capture->modules, &capture->functions,
                             &capture->stacks_by_id,     &capture->blobs,   &capture->processes,
                             &capture->processes_by_pid, &capture->stacks,  &capture->warnings,
                             &capture->programs,         &capture->strings};
    for (size_t i = 0; i < COUNT_OF(interners); i++) {
        interner_free(interners[i]);
    }
    interner_free(&capture->lasting_warnings);
    ARRAY_FREE(&capture->samples);
    ARRAY_FREE(&capture->remainders);
    ARRAY_FREE(&capture->exits);
    ARRAY_FREE(&capture->marks);
    ARRAY_FREE(&capture->symbols);
    ARRAY_FREE(&capture->tree_nodes);
    ARRAY_FREE(&capture->runtimes);
    ARRAY_FREE(&capture->instructions);
    ARRAY_FREE(&capture->execs);
    ARRAY_FREE(&capture->new_threads);
    ARRAY_FREE(&capture->threads_in_unknown_code);
    ARRAY_FREE(&capture->code.codes);
    strings_free(&capture->code.files);
    measure_log_free(&capture->measures);
    allocation_log_free(&capture->allocations);
    ARRAY_FREE(&capture->frames);
    ARRAY_FREE(&capture->path);
    images_free(&capture->images);
    sources_free(&capture->sources);
}

void capture_keep_warning(Capture *capture, const char *warning, WireId process, pid_t pid) {
    const LastingWarning lasting = {interner_add_string(&capture->warnings, warning), process, pid};
    interner_add(&capture->lasting_warnings, &lasting, sizeof lasting);
}

RawStackId capture_push(Capture *capture, RawStackId parent, const RawFrame *frame) {
    const RawStackId known = interner_count(&capture->stacks);
    const RawStackId id = interner_add(
        &capture->stacks, &(RawNode){.frame = *frame, .parent = parent}, sizeof(RawNode));
    const RawModule *module = id > known && frame->kind == RAW_NATIVE
                                  ? interner_get(&capture->modules, &frame->id, sizeof frame->id)
                                  : NULL;
    if (module) {
        images_prefetch(&capture->images, module->image);
    }
    return id;
}

RawStackId capture_intern_frames(Capture *capture) {
    const RawFrames *frames = &capture->frames;
    size_t shared = 0;
    while (shared < frames->count && shared < capture->path.count &&
           memcmp(interner_key(&capture->stacks, capture->path.items[shared]),
                  &frames->items[shared], sizeof(RawFrame)) == 0) {
        shared++;
    }
    capture->path.count = shared;
    for (size_t i = shared; i < frames->count; i++) {
        ARRAY_PUSH(&capture->path,
                   capture_push(capture, i ? capture->path.items[i - 1] : 0, &frames->items[i]));
    }
    return frames->count > 0 ? *ARRAY_LAST(&capture->path) : 0;
}

void capture_note_alive(Capture *capture, WireId id, int64_t time) {
    RawThread *thread = interner_put(&capture->threads, &id, sizeof id);
    thread->last_seen = time > thread->last_seen ? time : thread->last_seen;
}

static void notice_unknown_code(Capture *capture, WireId id) {
    ARRAY_EACH(frame, &capture->frames) {
        if (raw_frame_may_be_generated(frame)) {
            RawThread *thread = interner_put(&capture->threads, &id, sizeof id);
            if (!thread->has_run_unknown_code) {
                ARRAY_PUSH(&capture->threads_in_unknown_code, id);
            }
            thread->has_run_unknown_code = true;
            return;
        }
    }
}

/* `capture->frames` must be the sample's. */
static void keep_sample(Capture *capture, const RawSample *sample) {
    if (sample->id) {
        *(size_t *)interner_put(&capture->stacks_by_id, &sample->id, sizeof sample->id) =
            capture->samples.count;
    }
    ARRAY_PUSH(&capture->samples, *sample);
    notice_unknown_code(capture, sample->thread);
    capture_note_alive(capture, sample->thread, sample->time);
}

void capture_add_sample(Capture *capture, WireId id, const WireSample *sample,
                        const WireNativeFrame *native) {
    interleave(sample, native, (const WireScriptFrame *)(native + sample->native_count),
               &capture->frames);
    if (!id) {
        const RawProcess *process =
            sample->native_cut ? capture_process_of(capture, sample->thread) : NULL;
        const bool shows_native_cut =
            sample->native_cut && !(process && (process->capabilities & SEAM_SCRIPT_FRAMES_ONLY));
        capture->cut_samples += shows_native_cut || sample->script_cut ? sample->count : 0;
        capture->broken_samples += sample->whole ? 0 : sample->count;
    }
    keep_sample(capture, &(RawSample){.time = sample->time,
                                      .weight = sample->weight,
                                      .count = sample->count,
                                      .thread = sample->thread,
                                      .stack = capture_intern_frames(capture),
                                      .id = id,
                                      .in_kernel = sample->in_kernel});
}

void capture_restore_sample(Capture *capture, const RawSample *sample) {
    capture_list_frames(capture, sample->stack);
    keep_sample(capture, sample);
}

void capture_copy(Capture *capture, WireType type, const void *body, size_t size,
                  const char *const *strings) {
    Bytes *copies = capture->copies;
    if (!copies) {
        return;
    }
    const size_t start = copies->count;
    bytes_append(copies, &(WireRecord){.type = type}, sizeof(WireRecord));
    bytes_append(copies, body, size);
    for (; *strings; strings++) {
        bytes_append(copies, *strings, strlen(*strings) + 1);
    }
    bytes_append(copies, (char[WIRE_ALIGNMENT]){0}, -copies->count % WIRE_ALIGNMENT);
    ((WireRecord *)(copies->items + start))->size = copies->count - start;
}

const RawSample *capture_stack(const Capture *capture, WireId id) {
    const size_t *index = interner_get(&capture->stacks_by_id, &id, sizeof id);
    return index ? &capture->samples.items[*index] : NULL;
}

void capture_add_module(Capture *capture, const WireModule *module, const char *directory,
                        const char *path) {
    capture_copy(capture, WIRE_MODULE, module, sizeof *module,
                 (const char *[]){directory, path, NULL});
    *(RawModule *)interner_put(&capture->modules, &module->id, sizeof module->id) =
        (RawModule){.image = images_add(&capture->images, module, directory, path),
                    .bias = module->bias,
                    .pid = module->pid};
}

void capture_list_frames(Capture *capture, RawStackId stack) {
    size_t depth = 0;
    for (RawStackId id = stack; id; id = capture_node(capture, id)->parent) {
        depth++;
    }
    ARRAY_RESERVE(&capture->frames, depth);
    capture->frames.count = depth;
    while (depth > 0) {
        const RawNode *node = capture_node(capture, stack);
        capture->frames.items[--depth] = node->frame;
        stack = node->parent;
    }
}

const Bytes *capture_blob(const Capture *capture, WireId id) {
    const RawBlob *blob = id ? interner_get(&capture->blobs, &id, sizeof id) : NULL;
    return blob && blob->received == blob->bytes.count ? &blob->bytes : NULL;
}

const WireThread *capture_thread(const Capture *capture, WireId id) {
    const RawThread *thread = interner_get(&capture->threads, &id, sizeof id);
    return thread && thread->wire.id ? &thread->wire : NULL;
}

/* Ids rise with time, so it is the last with the thread's pid that came before the thread. */
RawProcess *capture_process_of(const Capture *capture, WireId thread) {
    const WireThread *wire = capture_thread(capture, thread);
    const WireIds *ids =
        wire ? interner_get(&capture->processes_by_pid, &wire->pid, sizeof wire->pid) : NULL;
    WireId latest = 0;
    for (size_t i = 0; ids && i < ids->count; i++) {
        latest = ids->items[i] > latest && ids->items[i] < thread ? ids->items[i] : latest;
    }
    return interner_get(&capture->processes, &latest, sizeof latest);
}
