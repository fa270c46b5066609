#include "capture/capture.h"

#include "base/memory.h"

static Capture make_empty(FileCache *files) {
    /* A value of this size leaves each record aligned. */
    Capture capture = {.records = INTERNER_OF(int64_t),
                       .files = files,
                       .counts_so_far = INTERNER_OF(WireEarlierCounts)};
    process_table_init(&capture.processes);
    definitions_init(&capture.definitions);
    measure_log_init(&capture.period.measures);
    return capture;
}

void capture_init(Capture *capture) {
    *capture = make_empty(memory_allocate(1, sizeof(FileCache)));
    images_init(&capture->files->images);
    symbolizer_init(&capture->files->symbolizer);
    sources_init(&capture->files->sources);
}

Capture capture_succeed(Capture *old) {
    const Capture capture = make_empty(old->files);
    old->files = NULL;
    return capture;
}

static void free_files(FileCache *files) {
    static FileCache *volatile abandoned; /* so that a leak checker sees that it is still in use */
    if (!symbolizer_free(&files->symbolizer)) {
        abandoned = files;
        (void)abandoned;
        return;
    }
    images_free(&files->images);
    sources_free(&files->sources);
    free(files);
}

void capture_free(Capture *capture) {
    if (capture->files) {
        free_files(capture->files);
    }
    ARRAY_FREE(&capture->period.tree_nodes);
    measure_log_free(&capture->period.measures);
    allocation_log_free(&capture->period.allocations);
    task_log_free(&capture->period.tasks);
    interner_free(&capture->period.warnings);
    samples_free(&capture->samples);
    definitions_free(&capture->definitions);
    process_table_free(&capture->processes);
    interner_free(&capture->records);
    interner_free(&capture->counts_so_far);
}

void capture_add_open_trees(Capture *capture, const Bytes *records, int64_t tick) {
    Bytes *copies = capture->copies;
    capture->copies = NULL; /* a recovery reads the trees themselves */
    capture->replayed_tick = tick;
    capture->adds_open_trees = true;
    capture_add_records(capture, (const unsigned char *)records->items, records->count);
    capture->adds_open_trees = false;
    capture->replayed_tick = 0;
    capture->copies = copies;
}

void capture_note_alive(Capture *capture, WireId id, int64_t time) {
    RawThread *thread = ids_put(&capture->processes.threads, id);
    thread->last_seen = MAX(thread->last_seen, time);
}

static void notice_unknown_code(Capture *capture, WireId id) {
    ARRAY_EACH(frame, &capture->samples.frames) {
        if (raw_frame_may_be_generated(frame)) {
            RawThread *thread = ids_put(&capture->processes.threads, id);
            if (!thread->has_run_unknown_code) {
                ARRAY_PUSH(&capture->processes.threads_in_unknown_code, id);
            }
            thread->has_run_unknown_code = true;
            return;
        }
    }
}

void capture_request_name(Capture *capture, const RawFrame *frame) {
    const RawModule *module = frame->kind == RAW_NATIVE && frame->offset != WIRE_SIGNAL_FRAME
                                  ? capture_module(capture, frame->id)
                                  : NULL;
    if (module && !module->image->module.is_recorder) {
        symbolizer_request(&capture->files->symbolizer,
                           lookup_of(module->image, frame->pc - module->bias, frame->offset));
    }
}

/* Gives a sample the stack that is in `samples.frames`, and adds it. */
static void add_listed(Capture *capture, RawSample sample) {
    Samples *samples = &capture->samples;
    const RawStackId known = samples_node_count(samples);
    sample.stack = samples_intern_frames(samples);
    for (RawStackId id = sample.stack; id > known; id--) {
        capture_request_name(capture, &samples_node(samples, id)->frame);
    }
    samples_add(samples, &sample);
    notice_unknown_code(capture, sample.thread);
    capture_note_alive(capture, sample.thread, sample.time);
}

static void count_flaws(Capture *capture, const WireSample *sample) {
    const RawProcess *process =
        sample->native_cut ? capture_process_of(capture, sample->thread) : NULL;
    const bool shows_native_cut =
        sample->native_cut && !(process && process->capabilities & SEAM_SCRIPT_FRAMES_ONLY);
    capture->period.cut_samples += shows_native_cut || sample->script_cut ? sample->count : 0;
    capture->period.broken_samples += sample->whole ? 0 : sample->count;
}

void capture_add_sample(Capture *capture, WireId id, const WireSample *sample,
                        const WireNativeFrame *native, WireLinks links) {
    RawFrames *frames = &capture->samples.frames;
    frames->count = 0;
    if (links.parent) {
        ARRAY_PUSH(frames, (RawFrame){.kind = RAW_PARENT, .id = links.parent});
    }
    interleave(sample, native, (const WireScriptFrame *)(native + sample->native_count), frames);
    if (!id) {
        count_flaws(capture, sample);
    }
    add_listed(capture, (RawSample){.time = sample->time,
                                    .weight = sample->weight,
                                    .count = sample->count,
                                    .thread = sample->thread,
                                    .task = links.task,
                                    .id = id,
                                    .in_kernel = sample->in_kernel});
}

void capture_copy_sample(Capture *capture, const Samples *from, RawSample sample) {
    samples_list_frames(&capture->samples, from, sample.stack);
    add_listed(capture, sample);
}
