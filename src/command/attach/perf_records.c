/* The kernel's records, as perf_event_open(2) lays them out for what perf_events.c asks. */
#include <linux/perf_event.h>

#include "arch/perf_registers.h"
#include "attach/perf_events.h"

typedef struct Ids {
    pid_t pid;
    pid_t tid;
} Ids;

typedef struct ForkRecord {
    pid_t pid;
    pid_t parent_pid;
    pid_t tid;
    pid_t parent_tid;
} ForkRecord;

typedef struct MappingRecord {
    Ids ids;
    uint64_t start;
    uint64_t length;
    uint64_t offset;
    uint32_t device[2];
    uint64_t inode;
    uint64_t generation;
    uint32_t protection;
    uint32_t flags;
    char path[];
} MappingRecord;

/*
 * `words` has the chain's length, the chain, the ABI, the registers, the room for the stack, the
 * stack, and how much of that is used.
 */
static StackCopy parse_stack(const uint64_t *words, bool *is_32_bit) {
    const uint64_t length = *words++;
    const bool has_mark = length > 0 && words[0] == (uint64_t)PERF_CONTEXT_USER;
    StackCopy copy = {.chain = words + has_mark, .chain_length = length - has_mark};
    words += length;
    *is_32_bit = *words == PERF_SAMPLE_REGS_ABI_32;
    if (*words++ != PERF_SAMPLE_REGS_ABI_64) {
        return copy;
    }
    for (uint64_t left = ARCH_PERF_REGISTERS; left; left &= left - 1) {
        registers_set(&copy.registers, arch_perf_register((unsigned)__builtin_ctzll(left)),
                      *words++);
    }
    const uint64_t room = *words++;
    copy.bytes = (const char *)words;
    copy.size = room > 0 ? words[room / sizeof *words] : 0;
    return copy;
}

static PerfRecord parse_fork(PerfRecordKind kind, const ForkRecord *sampled) {
    return (PerfRecord){.kind = kind,
                        .pid = sampled->pid,
                        .tid = sampled->tid,
                        .parent_pid = sampled->parent_pid,
                        .parent_tid = sampled->parent_tid};
}

static Mapping parse_mapping(const MappingRecord *record) {
    return (Mapping){.start = record->start,
                     .end = record->start + record->length,
                     .offset = record->offset,
                     .first = record->start - record->offset,
                     .inode = record->inode,
                     .path = (char *)record->path};
}

PerfRecord perf_record_parse(const struct perf_event_header *record) {
    const void *body = record + 1;
    const uint64_t *after_ids = (const uint64_t *)body + 1;
    PerfRecord parsed = {.pid = ((const Ids *)body)->pid, .tid = ((const Ids *)body)->tid};
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        parsed.kind = RECORD_OF_SAMPLE;
        parsed.in_kernel =
            (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
        parsed.copy = parse_stack(after_ids + 1, &parsed.is_32_bit); /* past the time */
        return parsed;
    case PERF_RECORD_FORK:
        return parse_fork(RECORD_OF_FORK, body);
    case PERF_RECORD_EXIT:
        return parse_fork(RECORD_OF_EXIT, body);
    case PERF_RECORD_COMM:
        parsed.kind = record->misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_OF_EXEC : RECORD_OF_NAME;
        parsed.name = (const char *)after_ids;
        return parsed;
    case PERF_RECORD_MMAP2:
        parsed.kind = RECORD_OF_MAPPING;
        parsed.mapping = parse_mapping(body);
        return parsed;
    case PERF_RECORD_READ:
        parsed.kind = RECORD_OF_COUNT;
        parsed.amount = (int64_t)*after_ids;
        return parsed;
    case PERF_RECORD_LOST:
        return (PerfRecord){.kind = RECORD_OF_LOSS, .amount = (int64_t)*after_ids};
    default:
        return (PerfRecord){.kind = RECORD_OF_OTHER};
    }
}
