#include "analysis/describe.h"
#include "base/memory.h"
#include "base/text.h"
#include "dump/dump.h"
#include "model/numbers.h"
#include "table/terminal.h"

enum { WIDEST_NAME = 56, WIDEST_PLACE = 40, MOST_LISTED = 8 };

/* The threads, or the tasks, that have one state and one stack. */
typedef struct Group {
    DumpFrames frames;
    StringId state; /* zero for tasks */
    ARRAY(ThreadId) threads;
    int64_t count;
    bool has_script;
} Group;

typedef struct Writer {
    const Selection *selection;
    const Profile *profile;
    Terminal terminal;
    Interner groups;
} Writer;

static void add_to_group(Writer *writer, ThreadId thread, StackId stack, StringId state,
                         int64_t count) {
    DumpFrames frames = dump_frames(writer->selection, stack);
    ARRAY_PUSH(&frames, (DumpFrame){.file = state});
    Group *group = interner_put(&writer->groups, frames.items, frames.count-- * sizeof(DumpFrame));
    ARRAY_FREE(&group->frames);
    group->frames = frames;
    group->state = state;
    group->count += count;
    ARRAY_PUSH(&group->threads, thread);
    ARRAY_EACH(frame, &frames)
        group->has_script |= selection_unit(writer->selection, frame->function)->is_script;
}

static void write_title(const Writer *writer, const Group *group) {
    Bytes title = {0};
    if (!group->state) {
        bytes_format(&title, "%s suspended task%s", number_count(group->count).text,
                     plural(group->count));
    } else if (group->count > 1) {
        bytes_format(&title, "%s threads, %s:", number_count(group->count).text,
                     profile_string(writer->profile, group->state));
    }
    for (size_t i = 0; group->state && i < group->threads.count && i < MOST_LISTED; i++) {
        const ProfileThread *thread = &writer->profile->threads.items[group->threads.items[i]];
        bytes_format(&title, "%s%s (",
                     i > 0              ? ", "
                     : group->count > 1 ? " "
                                        : "",
                     profile_string(writer->profile, thread->name));
        if (thread->pid != thread->tid) {
            bytes_format(&title, "thread %u of ", thread->tid);
        }
        bytes_format(&title, "process %u)", thread->pid);
    }
    if (group->state && group->count > MOST_LISTED) {
        bytes_format(&title, ", and %s more", number_count(group->count - MOST_LISTED).text);
    } else if (group->state && group->count == 1) {
        bytes_format(&title, ", %s", profile_string(writer->profile, group->state));
    }
    terminal_say(&writer->terminal, STYLE_STRONG, "%s", title.items);
    ARRAY_FREE(&title);
}

static char *name_of(const Writer *writer, const DumpFrame *frame) {
    return text_fit(selection_label(writer->selection, frame->function)->name, WIDEST_NAME,
                    CUT_NAME);
}

static char *place_of(const Writer *writer, const DumpFrame *frame) {
    OWNED_STRING place =
        frame->file && frame->line
            ? memory_format("%s:%u", writer->selection->labels.files[frame->file], frame->line)
            : memory_format("%s", selection_label(writer->selection, frame->function)->place);
    return text_fit(place, WIDEST_PLACE, CUT_START);
}

static size_t wider(size_t width, const char *text) {
    return text_width(text) > width ? text_width(text) : width;
}

static void write_frames(const Writer *writer, const DumpFrames *frames) {
    size_t name_width = 0;
    size_t place_width = 0;
    ARRAY_EACH(frame, frames) {
        OWNED_STRING name = name_of(writer, frame);
        OWNED_STRING place = place_of(writer, frame);
        name_width = wider(name_width, name);
        place_width = wider(place_width, place);
    }
    for (size_t i = 0, repeats = 0; i < frames->count; i += 1 + repeats) {
        const DumpFrame *frame = &frames->items[i];
        const char *source = profile_source(writer->profile, frame->file, frame->line);
        OWNED_STRING name = name_of(writer, frame);
        OWNED_STRING place = place_of(writer, frame);
        Bytes line = {0};
        bytes_format(&line, "    %s%*s  %s%*s  %s", name, (int)(name_width - text_width(name)), "",
                     place, (int)(place_width - text_width(place)), "",
                     source ? source + strspn(source, " \t") : "");
        while (line.items[line.count - 1] == ' ' && line.count > 1) {
            line.items[--line.count] = '\0';
        }
        const bool is_script = selection_unit(writer->selection, frame->function)->is_script;
        terminal_line(&writer->terminal, is_script || source ? NULL : STYLE_FAINT, line.items);
        ARRAY_FREE(&line);
        for (repeats = 0; i + repeats + 1 < frames->count &&
                          memcmp(frame, frame + repeats + 1, sizeof *frame) == 0;) {
            repeats++;
        }
        if (repeats > 0) {
            OWNED_STRING note = memory_format("    … and %zu more of the same", repeats);
            terminal_line(&writer->terminal, STYLE_FAINT, note);
        }
    }
}

static void write_groups(const Writer *writer, bool have_script) {
    INTERNER_EACH(id, &writer->groups) {
        Group *group = interner_at(&writer->groups, id);
        if (group->has_script == have_script) {
            fputc('\n', writer->terminal.stream);
            write_title(writer, group);
            write_frames(writer, &group->frames);
            ARRAY_FREE(&group->frames);
            ARRAY_FREE(&group->threads);
        }
    }
}

/* A VM's own threads come last. */
void dump_write_text(const Dump *dump, const Selection *selection, FILE *stream) {
    const Profile *profile = &dump->profile;
    Writer writer = {selection, profile, terminal_open(stream), INTERNER_OF(Group)};
    OWNED_STRING command = describe_command(profile);
    terminal_line(&writer.terminal, NULL, command);
    terminal_say(&writer.terminal, STYLE_FAINT, "%zu thread%s. The innermost frame comes first.",
                 dump->threads.count, plural((int64_t)dump->threads.count));
    ARRAY_EACH(row, &dump->threads)
        add_to_group(&writer, row->thread, row->stack, row->state, 1);
    ARRAY_EACH(row, &dump->tasks)
        add_to_group(&writer, row->thread, row->stack, 0, row->count);
    write_groups(&writer, true);
    write_groups(&writer, false);
    interner_free(&writer.groups);
    ARRAY_EACH(warning, &profile->recording.warnings) {
        fputc('\n', stream);
        terminal_say(&writer.terminal, STYLE_WARNING, "warning: %s",
                     profile_string(profile, *warning));
    }
}
