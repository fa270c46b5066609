#include "base/json_writer.h"
#include "base/memory.h"
#include "dump/dump.h"

static void write_frames(yajl_gen json, const Selection *selection, StackId stack) {
    const Profile *profile = selection->profile;
    DumpFrames frames = dump_frames(selection, stack);
    json_open_array(json, "frames");
    ARRAY_EACH(frame, &frames) {
        const Function *function = &profile->functions.items[frame->function];
        const char *source = profile_source(profile, frame->file, frame->line);
        json_open_map(json, NULL);
        json_string(json, "name", selection_label(selection, frame->function)->name);
        json_string(json, "file", profile_string(profile, frame->file));
        json_known(json, "line", frame->line);
        json_string(json, "source", source ? source + strspn(source, " \t") : "");
        json_string(json, "module",
                    profile_string(profile, profile->modules.items[function->module].path));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    ARRAY_FREE(&frames);
}

static void write_ids(yajl_gen json, const ProfileThread *thread) {
    json_integer(json, "pid", thread->pid);
    json_integer(json, "tid", thread->tid);
}

void dump_write_json(const Dump *dump, const Selection *selection, FILE *stream) {
    const Profile *profile = &dump->profile;
    yajl_gen json = json_begin(stream, true);
    json_open_array(json, "threads");
    ARRAY_EACH(row, &dump->threads) {
        const ProfileThread *thread = &profile->threads.items[row->thread];
        json_open_map(json, NULL);
        json_text(json, "name");
        json_text(json, profile_string(profile, thread->name));
        json_string(json, "state", profile_string(profile, row->state));
        write_ids(json, thread);
        write_frames(json, selection, row->stack);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_open_array(json, "tasks");
    ARRAY_EACH(row, &dump->tasks) {
        json_open_map(json, NULL);
        json_integer(json, "count", row->count);
        write_ids(json, &profile->threads.items[row->thread]);
        write_frames(json, selection, row->stack);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    Strings warnings = {0};
    ARRAY_EACH(warning, &profile->recording.warnings)
        ARRAY_PUSH(&warnings, memory_format("%s", profile_string(profile, *warning)));
    json_strings(json, "warnings", warnings);
    json_end(json);
}
