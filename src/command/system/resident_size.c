#include "system/resident_size.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "system/proc_thread.h"

enum { KIBIBYTE = 1024, LARGEST_GUARD = 64 << 10 };

/* glibc reserves this much, so aligned, for a thread's arena, and opens it from the start on. */
#define ARENA_SIZE (UINT64_C(64) << 20)
#define LOWEST_ARENA (UINT64_C(1) << 46) /* lower down, a runtime has asked for the address */

typedef enum MappingKind {
    MAPPING_OTHER,
    MAPPING_FILE,
    MAPPING_GUARD,
    MAPPING_RESERVED,
    MAPPING_MALLOC,  /* glibc's */
    MAPPING_ALIGNED, /* as an arena is, and by chance one large mapping in 32 */
    MAPPING_HEAP
} MappingKind;

typedef struct Mapping {
    uint64_t start;
    uint64_t end;
    MappingKind kind;
} Mapping;

int64_t resident_anonymous(pid_t pid) {
    return (int64_t)proc_status_number(pid, "RssAnon") * KIBIBYTE;
}

/* The kernel names only the first stack. Any other lies just above its guard. */
static MappingKind classify(const Mapping *below, uint64_t start, uint64_t end, const char *rights,
                            const char *name) {
    if (strcmp(name, "[heap]\n") == 0) {
        return MAPPING_MALLOC;
    }
    if (name[0] && strncmp(name, "[anon:", strlen("[anon:")) != 0) {
        return name[0] == '/' && rights[1] == 'w' && rights[3] == 'p' ? MAPPING_FILE
                                                                      : MAPPING_OTHER;
    }
    if (rights[0] == '-') {
        return end - start <= LARGEST_GUARD ? MAPPING_GUARD : MAPPING_RESERVED;
    }
    /* What follows a module's data is the rest of its variables, which start as zero. */
    const bool is_stack_or_variables =
        below->end == start && (below->kind == MAPPING_GUARD || below->kind == MAPPING_FILE);
    if (is_stack_or_variables || rights[2] == 'x') {
        return MAPPING_OTHER;
    }
    return start % ARENA_SIZE == 0 && start >= LOWEST_ARENA ? MAPPING_ALIGNED : MAPPING_HEAP;
}

/* An arena is full, or the rest of it is reserved. It may have grown before we read that rest. */
static bool is_of_malloc(const Mapping *mapping, const Mapping *above) {
    const bool has_rest = (above->kind == MAPPING_GUARD || above->kind == MAPPING_RESERVED) &&
                          above->start / ARENA_SIZE == mapping->end / ARENA_SIZE;
    return mapping->kind == MAPPING_MALLOC ||
           (mapping->kind == MAPPING_ALIGNED && (has_rest || mapping->end % ARENA_SIZE == 0));
}

/*
 * Gives `last` again unless the line starts a mapping: "START-END RIGHTS OFFSET DEVICE INODE NAME".
 */
static Mapping read_heading(const Mapping *last, char *line) {
    enum { HEXADECIMAL = 16, FIELDS_BEFORE_NAME = 4 };
    char *rest = line;
    const uint64_t start = strtoull(line, &rest, HEXADECIMAL);
    if (*rest != '-') {
        return *last;
    }
    const uint64_t end = strtoull(rest + 1, &rest, HEXADECIMAL);
    const char *rights = rest + 1;
    for (int i = 0; i < FIELDS_BEFORE_NAME; i++) {
        rest += strspn(rest, " ");
        rest += strcspn(rest, " \n");
    }
    return (Mapping){start, end, classify(last, start, end, rights, rest + strspn(rest, " \n"))};
}

ResidentHeap resident_heap(pid_t pid) {
    static const char field[] = "Anonymous:";
    OWNED_STRING path = memory_format("/proc/%d/smaps", pid);
    OWNED_STRING line = NULL;
    size_t capacity = 0;
    ResidentHeap heap = {0};
    Mapping mapping = {0};
    uint64_t counted_end = 0; /* a mapping that grows while we read is listed again */
    int64_t in_mapping = 0;
    FILE *smaps = fopen(path, "re");
    while (smaps && getline(&line, &capacity, smaps) > 0) {
        const Mapping next = read_heading(&mapping, line);
        if (next.start != mapping.start) { /* the stack is above every heap */
            heap.of_malloc += is_of_malloc(&mapping, &next) ? in_mapping : 0;
            in_mapping = 0;
        }
        mapping = next;
        if (mapping.kind >= MAPPING_MALLOC && strncmp(line, field, strlen(field)) == 0) {
            const int64_t size = mapping.start < counted_end
                                     ? 0
                                     : strtoll(line + strlen(field), NULL, 10) * KIBIBYTE;
            heap.total += size;
            in_mapping += size;
            counted_end = mapping.end;
        }
    }
    if (smaps) {
        fclose(smaps);
    }
    return heap;
}
