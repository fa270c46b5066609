#include <sys/statvfs.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/memory.h"
#include "session/spool_file.h"
#include "system/temp_files.h"

/* How much of the capture is in the file. */
typedef struct Written {
    size_t bytes;
    uint32_t nodes;
    size_t samples;
    size_t ticks;
    size_t waits;

} Written;

struct Spool {
    char *output;
    char *directory;
    SpoolRun run;
    char *path; /* NULL until the recording begins */
    int fd;     /* -1 unless there is a file */
    Spooled spooled;
    Written written;
    ARRAY(size_t) open_waits;
    Bytes records;
    Bytes page;
    Page earlier; /* the losses of earlier periods */
};

Spool *spool_create(const char *output, bool is_in_periods) {
    Spool *spool = memory_allocate(1, sizeof *spool);
    OWNED_STRING directory = getcwd(NULL, 0);
    OWNED_STRING target = realpath(output, NULL); /* /dev/stderr is another file to each process */
    spool->directory = memory_format("%s", directory ? directory : "");
    spool->output = path_join(spool->directory, target && !is_in_periods ? target : output);
    spool->run.is_in_periods = is_in_periods;
    spool->fd = -1;
    return spool;
}

static void close_file(Spool *spool) {
    if (spool->fd >= 0) {
        unlink(spool->path);
        close(spool->fd);
    }
    spool->fd = -1;
}

void spool_destroy(Spool *spool) {
    if (spool) {
        close_file(spool);
        ARRAY_FREE(&spool->open_waits);
        ARRAY_FREE(&spool->records);
        ARRAY_FREE(&spool->page);
        free(spool->output);
        free(spool->directory);
        free(spool->path);
        free(spool);
    }
}

/* Sections must be filled in their order. */
static void add(Spool *spool, Section section, const void *data, size_t size) {
    if (size > 0) {
        bytes_append(&spool->page, data, size);
        ((Page *)spool->page.items)->sizes[section] += size;
    }
}

static uint32_t count_strings(char *const *strings) {
    uint32_t count = 0;
    while (strings && strings[count]) {
        count++;
    }
    return count;
}

static void add_strings(Spool *spool, char *const *strings) {
    for (; strings && *strings; strings++) {
        add(spool, SECTION_RUN, *strings, strlen(*strings) + 1);
    }
}

static void add_run(Spool *spool) {
    add(spool, SECTION_RUN, &spool->run, sizeof spool->run);
    add_strings(spool, (char *[]){spool->output, spool->directory, NULL});
    add_strings(spool, spool->spooled.options->command);
    add_strings(spool, spool->spooled.options->labels);
    add(spool, SECTION_RUN, (char[WIRE_ALIGNMENT]){0}, -spool->page.count % WIRE_ALIGNMENT);
}

/* A script that is no file is often an argument of its process, as with `sh -c`. */
static void add_records(Spool *spool) {
    for (size_t at = 0; at < spool->records.count;) {
        const WireRecord *record = (const WireRecord *)(spool->records.items + at);
        if (record->type != WIRE_SCRIPT_TEXT || spool->run.with_source) {
            add(spool, SECTION_RECORDS, record, record->size);
        }
        at += record->size;
    }
    spool->records.count = 0;
}

static void add_samples(Spool *spool) {
    const Capture *capture = spool->spooled.capture;
    Written *written = &spool->written;
    while (written->nodes < samples_node_count(&capture->samples)) {
        add(spool, SECTION_NODES, samples_node(&capture->samples, ++written->nodes),
            sizeof(RawNode));
    }
    for (; written->samples < capture->samples.all.count; written->samples++) {
        add(spool, SECTION_SAMPLES, &capture->samples.all.items[written->samples],
            sizeof(RawSample));
    }
}

/* Returns whether the wait goes on. */
static bool add_wait(Spool *spool, size_t index) {
    const Waits *waits = spool->spooled.waits;
    SpoolWait entry = {index, waits->all.items[index]};
    const bool goes_on = waits->ticks.count == 0 || entry.wait.last >= *ARRAY_LAST(&waits->ticks);
    entry.wait.last = goes_on ? STILL_WAITING : entry.wait.last;
    if (!goes_on || index >= spool->written.waits) {
        add(spool, SECTION_WAITS, &entry, sizeof entry);
    }
    return goes_on;
}

static void add_waits(Spool *spool) {
    const Waits *waits = spool->spooled.waits;
    Written *written = &spool->written;
    for (; written->ticks < waits->ticks.count; written->ticks++) {
        add(spool, SECTION_TICKS, &waits->ticks.items[written->ticks], sizeof(int64_t));
    }
    for (size_t index = written->waits; index < waits->all.count; index++) {
        ARRAY_PUSH(&spool->open_waits, index);
    }
    ARRAY_KEEP_IF(index, &spool->open_waits, add_wait(spool, *index));
    written->waits = waits->all.count;
}

static Page describe_progress(const Spool *spool) {
    const WireHeader *header = spool->spooled.header;
    return (Page){.layout = spool_layout(),
                  .time = clock_now(CLOCK_MONOTONIC),
                  .tick = arch_ticks(),
                  .lost_samples =
                      wire_difference((int64_t)header->lost_samples, spool->earlier.lost_samples),
                  .lost_time = wire_difference(header->lost_time, spool->earlier.lost_time),
                  .cut_samples = spool->spooled.capture->period.cut_samples,
                  .broken_samples = spool->spooled.capture->period.broken_samples,
                  .lost_allocations = header->lost_allocations};
}

/* The program and the profile need the disk more, so it takes at most half of the room. */
static bool has_room(const Spool *spool, size_t size) {
    struct statvfs disk;
    return fstatvfs(spool->fd, &disk) != 0 || disk.f_blocks == 0 ||
           spool->written.bytes + 2 * size <= disk.f_bavail * disk.f_frsize;
}

static void write_page(Spool *spool) {
    Page *page = (Page *)spool->page.items;
    const size_t size = spool->page.count;
    page->checksum = spool_checksum(page, size);
    if (has_room(spool, size) &&
        pwrite(spool->fd, page, size, (off_t)spool->written.bytes) == (ssize_t)size) {
        spool->written.bytes += size;
    } else {
        close_file(spool);
        spool->spooled.capture->copies = NULL;
    }
}

void spool_write(Spool *spool) {
    if (!spool || spool->fd < 0) {
        return;
    }
    const Page head = describe_progress(spool);
    spool->page.count = 0;
    bytes_append(&spool->page, &head, sizeof head);
    if (spool->written.bytes == 0) {
        add_run(spool);
    }

    add_records(spool);
    add_samples(spool);
    if (spool->spooled.waits) {
        add_waits(spool);
    }

    if (spool->page.count > sizeof head) {
        write_page(spool);
    }
}

static void open_file(Spool *spool) {
    const CollectOptions *options = spool->spooled.options;
    spool->fd = temp_files_create(environment_temporary_folder(), SPOOL_ENDING, &spool->path);
    spool->run = (SpoolRun){.first_time = clock_now(CLOCK_MONOTONIC),
                            .first_tick = arch_ticks(),
                            .rate = options->rate,
                            .word_count = count_strings(options->command),
                            .label_count = count_strings(options->labels),
                            .is_in_periods = spool->run.is_in_periods,
                            .is_by_wall = spool->spooled.waits != NULL,
                            .is_wall_assumed = options->clock == CLOCK_CHOICE_USUAL,
                            .is_command_a_script = spool->spooled.is_command_a_script,
                            .with_source = !options->without_source,
                            .with_allocations = options->with_allocations};
}

static void empty_file(Spool *spool) {
    spool->earlier = (Page){0};
    spool->earlier = describe_progress(spool);
    spool->written = (Written){0};
    spool->open_waits.count = spool->records.count = 0;
    if (spool->fd >= 0 && ftruncate(spool->fd, 0) != 0) {
        close_file(spool);
    }
}

void spool_begin(Spool *spool, const Spooled *spooled, int64_t start, int64_t start_time) {
    if (!spool) {
        return;
    }
    spool->spooled = *spooled;
    (spool->path ? empty_file : open_file)(spool);
    spool->run.start = start;
    spool->run.start_time = start_time;
    spooled->capture->copies = spool->fd >= 0 ? &spool->records : NULL;
    INTERNER_EACH(id, &spooled->capture->records) {
        const WireRecord *record = capture_record(spooled->capture, id);
        if (record && spooled->capture->copies) {
            bytes_append(&spool->records, record, record->size);
        }
    }
    spool_write(spool);
}
