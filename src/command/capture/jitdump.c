#include "capture/jitdump.h"

#include <seam/runtime.h>

#include "base/interner.h"

enum { MAGIC = 0x4a695444, LATEST_VERSION = 2, TIMES_ARE_TICKS = 1 };
enum { RECORD_LOAD, RECORD_MOVE, RECORD_LINES };

/*
 * `perf inject` once put code this far into its ELF files without moving the lines along, so V8 and
 * LLVM add it to the address of each line. V8 signs its dumps; LLVM's tables all start there.
 */
enum { ELF_HEADER_SIZE = 0x40 };
#define SHIFTED_LINES_SIGNATURE 0xdeadbeef

typedef struct __attribute__((packed)) Header {
    uint32_t magic, version, size, machine, reserved, pid;
    uint64_t time, flags;
} Header;

typedef struct __attribute__((packed)) Head {
    uint32_t type, size;
    uint64_t time;
} Head;

/* Its name follows, and then its code. */
typedef struct __attribute__((packed)) Load {
    Head head;
    uint32_t pid, tid;
    uint64_t mapped_at, start, length, index;
} Load;

typedef struct __attribute__((packed)) Move {
    Head head;
    uint32_t pid, tid;
    uint64_t mapped_at, from, to, length, index;
} Move;

/* It comes before its code's Load. Each of its entries is followed by a file's name. */
typedef struct __attribute__((packed)) LineTable {
    Head head;
    uint64_t start, count;
} LineTable;

typedef struct __attribute__((packed)) LineEntry {
    uint64_t address;
    uint32_t line, discriminator;
} LineEntry;

typedef struct Reader {
    const Header *header;
    const TickClock *clock;
    CodeLog *log;
    CodeEvents *events;
    Interner tables;      /* by the start of the code that each waits for */
    uint64_t lowest_line; /* the least offset at which a table starts */
} Reader;

static int64_t time_of(const Reader *reader, const Head *head) {
    const double elapsed =
        (double)(int64_t)(head->time - (uint64_t)reader->clock->tick) * reader->clock->tick_length;
    const bool is_ticks = (reader->header->flags & TIMES_ARE_TICKS) &&
                          elapsed > (double)(INT64_MIN / 2) && elapsed < (double)(INT64_MAX / 2);
    return is_ticks ? reader->clock->time + (int64_t)elapsed : (int64_t)head->time;
}

static bool read_load(Reader *reader, const Load *load) {
    const char *name = (const char *)(load + 1);
    const char *end = (const char *)load + load->head.size;
    const char *name_end = name < end ? memchr(name, '\0', (size_t)(end - name)) : NULL;
    if (!name_end || load->length > UINT32_MAX) {
        return false;
    }
    const char **table = interner_get(&reader->tables, &(uint64_t){load->start}, sizeof(uint64_t));
    code_log_load(reader->log, reader->events, time_of(reader, &load->head),
                  &(RawCode){.start = load->start,
                             .length = load->length,
                             .flags = SEAM_CODE_LATE,
                             .source = BY_JITDUMP,
                             .name = name,
                             .bytes = load->length < (size_t)(end - name_end) ? name_end + 1 : NULL,
                             .line_table = table ? *table : NULL});
    if (table) {
        *table = NULL;
    }
    return true;
}

static bool read_table(Reader *reader, const LineTable *table) {
    if (table->head.size < sizeof *table) {
        return false;
    }
    if (table->count > 0 && table->head.size >= sizeof *table + sizeof(LineEntry)) {
        const uint64_t offset = ((const LineEntry *)(table + 1))->address - table->start;
        reader->lowest_line = MIN(reader->lowest_line, offset);
    }
    *(const char **)interner_put(&reader->tables, &(uint64_t){table->start}, sizeof(uint64_t)) =
        (const char *)table;
    return true;
}

static bool read_record(Reader *reader, const Head *head) {
    const Move *move = (const Move *)head;
    switch (head->type) {
    case RECORD_LOAD:
        return head->size > sizeof(Load) && read_load(reader, (const Load *)head);
    case RECORD_MOVE:
        if (head->size >= sizeof *move) {
            code_log_move(reader->events, BY_JITDUMP, time_of(reader, head), move->from, move->to);
        }
        return head->size >= sizeof *move;
    case RECORD_LINES:
        return read_table(reader, (const LineTable *)head);
    default:
        return true;
    }
}

static bool read_records(Reader *reader, const Bytes *contents, Error *error) {
    size_t malformed_at = 0;
    for (size_t offset = reader->header->size; offset < contents->count;) {
        const Head *head = (const Head *)(contents->items + offset);
        if (contents->count - offset < sizeof *head || head->size > contents->count - offset) {
            return FAIL(error, "is cut short in the record at offset %zu", offset);
        }
        if (head->size < sizeof *head) {
            return FAIL(error, "is malformed from offset %zu on", offset);
        }
        if (!read_record(reader, head) && !malformed_at) {
            malformed_at = offset;
        }
        offset += head->size;
    }
    return !malformed_at || FAIL(error, "has a malformed record at offset %zu", malformed_at);
}

bool jitdump_read(const Bytes *contents, const TickClock *clock, CodeLog *log, CodeEvents *events,
                  Error *error) {
    const Header *header = (const Header *)contents->items;
    if (contents->count < sizeof *header) {
        return FAIL(error, "is cut short in its header");
    }
    if (header->magic != MAGIC || header->size < sizeof *header) {
        return FAIL(error, "is no jitdump for this processor");
    }
    if (header->version > LATEST_VERSION) {
        return FAIL(error, "has version %u, which Seam does not know", header->version);
    }
    Reader reader = {header, clock, log, events, INTERNER_OF(const char *), UINT64_MAX};
    const size_t first = log->codes.count;
    const bool is_whole = read_records(&reader, contents, error);
    if (header->reserved == SHIFTED_LINES_SIGNATURE || reader.lowest_line == ELF_HEADER_SIZE) {
        for (size_t i = first; i < log->codes.count; i++) {
            log->codes.items[i].line_shift = ELF_HEADER_SIZE;
        }
    }
    interner_free(&reader.tables);
    return is_whole;
}

static int compare_lines(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const JitLine *)left)->offset, ((const JitLine *)right)->offset);
}

JitLines jitdump_lines(const RawCode *code) {
    static const char same_file[] = "\xff";
    const LineTable *table = (const LineTable *)code->line_table;
    JitLines lines = {0};
    if (!table) {
        return lines;
    }
    const char *at = (const char *)(table + 1);
    const char *end = code->line_table + table->head.size;
    const char *file = NULL;
    for (uint64_t i = 0; i < table->count && (size_t)(end - at) > sizeof(LineEntry); i++) {
        const LineEntry *entry = (const LineEntry *)at;
        const char *name = at + sizeof *entry;
        const uint64_t offset = entry->address - code->line_shift - code->start;
        at = memchr(name, '\0', (size_t)(end - name));
        if (!at) {
            break;
        }
        at++;
        file = strcmp(name, same_file) == 0 ? file : name[0] ? name : NULL;
        if (offset < code->length) {
            ARRAY_PUSH(&lines, (JitLine){offset, entry->line <= INT32_MAX ? entry->line : 0, file});
        }
    }
    ARRAY_SORT(&lines, compare_lines, NULL);
    return lines;
}
