/* speedscope's own format: a "sampled" profile for each thread. */
#include "analysis/timeline.h"
#include "base/json_writer.h"
#include "base/memory.h"
#include "export/export.h"
#include "model/numbers.h"

typedef struct Writer {
    const Selection *selection;
    yajl_gen json;
    Timeline timeline;
    Interner functions; /* numbers them as the file does, but from 1 */
} Writer;

static void write_functions(Writer *writer) {
    const Profile *profile = writer->selection->profile;
    const Frames *frames = &writer->timeline.frames;
    INTERNER_EACH(frame, &frames->rows)
        interner_add(&writer->functions, &frames_at(frames, frame)->id, sizeof(FunctionId));
    json_open_map(writer->json, "shared");
    json_open_array(writer->json, "frames");
    INTERNER_EACH(index, &writer->functions) {
        const FunctionId id = *(const FunctionId *)interner_key(&writer->functions, index);
        const Function *function = &profile->functions.items[id];
        yajl_gen_map_open(writer->json);
        json_string(writer->json, "name", selection_label(writer->selection, id)->unique);
        json_string(writer->json, "file", profile_string(profile, function->file));
        json_known(writer->json, "line", function->line);
        yajl_gen_map_close(writer->json);
    }
    yajl_gen_array_close(writer->json);
    yajl_gen_map_close(writer->json);
}

/* Makes one entry of each run that has the same frames, which speedscope would draw as one. */
static void join_neighbours(Track *track, const Frames *frames) {
    size_t count = 0;
    ARRAY_EACH(entry, track) {
        if (count > 0 &&
            frames->of_stack[track->items[count - 1].stack] == frames->of_stack[entry->stack]) {
            track->items[count - 1].value += entry->value;
        } else {
            track->items[count++] = *entry;
        }
    }
    track->count = count;
}

static void write_samples(const Writer *writer, const Track *track) {
    const Frames *frames = &writer->timeline.frames;
    FrameChain chain = {0};
    json_open_array(writer->json, "samples");
    ARRAY_EACH(entry, track) {
        frames_list(frames, entry->stack, &chain);
        yajl_gen_array_open(writer->json);
        while (chain.count > 0) {
            const FunctionId id = frames_at(frames, chain.items[--chain.count])->id;
            yajl_gen_integer(writer->json, interner_find(&writer->functions, &id, sizeof id) - 1);
        }
        yajl_gen_array_close(writer->json);
    }
    yajl_gen_array_close(writer->json);
    json_open_array(writer->json, "weights");
    ARRAY_EACH(entry, track)
        json_number(writer->json, NULL, "%s",
                    number_exact(entry->value, writer->selection->unit).text);
    yajl_gen_array_close(writer->json);
    ARRAY_FREE(&chain);
}

static void write_thread(const Writer *writer, ThreadId thread) {
    const Selection *selection = writer->selection;
    const bool is_known = unit_is_time(selection->unit) || strcmp(selection->unit, "bytes") == 0;
    OWNED_STRING name = timeline_thread_name(selection->profile, thread);
    join_neighbours(&writer->timeline.tracks[thread], &writer->timeline.frames);
    yajl_gen_map_open(writer->json);
    json_string(writer->json, "type", "sampled");
    json_string(writer->json, "name", name);
    json_string(writer->json, "unit", is_known ? selection->unit : "none");
    json_integer(writer->json, "startValue", 0);
    json_number(writer->json, "endValue", "%s",
                number_exact(selection->threads[thread].value, selection->unit).text);
    write_samples(writer, &writer->timeline.tracks[thread]);
    yajl_gen_map_close(writer->json);
}

void export_speedscope(const Selection *selection, FILE *stream) {
    Writer writer = {.selection = selection,
                     .json = json_begin(stream, false),
                     .timeline = timeline_compute(selection, FRAMES_BY_FUNCTION)};
    OWNED_STRING title = export_title(selection);
    json_string(writer.json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_string(writer.json, "exporter", "seam@" SEAM_VERSION);
    json_string(writer.json, "name", title);
    write_functions(&writer);

    int64_t count = 0;
    int64_t busiest_index = 0;
    ThreadId busiest = 0;
    json_open_array(writer.json, "profiles");
    for (ThreadId thread = 1; thread < writer.timeline.track_count; thread++) {
        if (selection->threads[thread].value > selection->threads[busiest].value) {
            busiest = thread;
            busiest_index = count;
        }
        if (selection->threads[thread].value > 0) {
            write_thread(&writer, thread);
            count++;
        }
    }
    if (count == 0) {
        write_thread(&writer, 0); /* speedscope cannot open a file that has none */
    }
    yajl_gen_array_close(writer.json);
    json_integer(writer.json, "activeProfileIndex", busiest_index);
    json_end(writer.json);
    interner_free(&writer.functions);
    timeline_free(&writer.timeline);
}
