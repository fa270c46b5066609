#include "counters.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "kit/measures.h"
#include "process.h"

enum { MAX_MATCHES = 8, LONGEST_KIND = 64 };

/* The counters whose names fit a pattern, in the order in which the VM made them. */
typedef struct Matches {
    const void *values[MAX_MATCHES];
    size_t count;
} Matches;

static struct { JvmField prologue, first_entry, entry_count, entry_length, name, value; } fields;

static const Vm *vm;
static Matches heap_used;
static Matches heap_committed;
static Matches metaspace_used;
static Matches collections;
static struct {
    char name[LONGEST_KIND];
    int64_t collections;
} kinds[MAX_MATCHES];

void hotspot_counters_open(const Vm *opened, const JvmTables *tables) {
    vm = opened;
    fields.prologue = hotspot_tables_field(tables, "PerfMemory", "_prologue");
    fields.first_entry = hotspot_tables_field(tables, "PerfDataPrologue", "entry_offset");
    fields.entry_count = hotspot_tables_field(tables, "PerfDataPrologue", "num_entries");
    fields.entry_length = hotspot_tables_field(tables, "PerfDataEntry", "entry_length");
    fields.name = hotspot_tables_field(tables, "PerfDataEntry", "name_offset");
    fields.value = hotspot_tables_field(tables, "PerfDataEntry", "data_offset");
}

static Matches find_counters(const char *pattern) {

    const uintptr_t prologue = hotspot_get(vm, 0, fields.prologue);
    Matches matches = {0};
    if (!prologue) {
        return matches;
    }
    uintptr_t entry = prologue + hotspot_get(vm, prologue, fields.first_entry);
    for (size_t left = hotspot_get(vm, prologue, fields.entry_count);
         left > 0 && matches.count < MAX_MATCHES; left--) {
        if (fnmatch(pattern, (const char *)entry + hotspot_get(vm, entry, fields.name), 0) == 0) {
            matches.values[matches.count++] =
                (const char *)entry + hotspot_get(vm, entry, fields.value);
        }
        entry += hotspot_get(vm, entry, fields.entry_length);
    }
    return matches;
}

static int64_t value_of(const Matches *matches, size_t index) {
    return *(const volatile int64_t *)matches->values[index];
}

static void measure_sum(const char *name, const Matches *matches) {
    int64_t sum = 0;
    for (size_t i = 0; i < matches->count; i++) {
        sum += value_of(matches, i);
    }
    if (matches->count > 0) {
        measure_gauge(name, sum);
    }
}

void hotspot_counters_measure_memory(void) {
    int64_t code = 0;
    for (size_t i = 0; i < vm->process->layout.heap_count; i++) {
        const JvmCodeHeap *heap = &vm->process->layout.heaps[i];
        code += hotspot_word(vm, heap->committed_end_at, 0) - heap->reserved.start;
    }
    measure_sum("heap used bytes", &heap_used);
    measure_sum("heap committed bytes", &heap_committed);
    measure_sum("metaspace used bytes", &metaspace_used);
    measure_gauge("code cache committed bytes", code);
}

static void name_kind(char *kind, const char *collector) {
    /* Shenandoah counts every cycle as "full", though few are. */
    static const char shenandoah[] = "Shenandoah";
    const char *plural = strstr(collector, " pauses");
    const size_t length = strncmp(collector, shenandoah, strlen(shenandoah)) == 0
                              ? strlen(shenandoah)
                          : plural ? (size_t)(plural - collector)
                                   : strlen(collector);
    snprintf(kind, LONGEST_KIND, "%.*s pause", (int)length, collector);
}

static void find_kinds(void) {
    const Matches names = find_counters("sun.gc.collector.?.name");
    collections = find_counters("sun.gc.collector.?.invocations");
    collections.count = names.count == collections.count ? names.count : 0;
    for (size_t i = 0; i < collections.count; i++) {
        name_kind(kinds[i].name, names.values[i]);
        kinds[i].collections = value_of(&collections, i);
    }
}

void hotspot_counters_start(void) {
    heap_used = find_counters("sun.gc.generation.?.space.?.used");
    heap_committed = find_counters("sun.gc.generation.?.capacity");
    metaspace_used = find_counters("sun.gc.metaspace.used");
    find_kinds();
    int64_t code = 0;
    for (size_t i = 0; i < vm->process->layout.heap_count; i++) {
        code +=
            vm->process->layout.heaps[i].reserved.end - vm->process->layout.heaps[i].reserved.start;
    }
    measure_fact("code cache limit bytes", code);
    hotspot_counters_measure_memory();
}

const char *hotspot_counters_name_pause(void) {
    const char *name = "GC pause";
    /* A young collection that fails goes on to a full one in the same pause, and that is later. */
    for (size_t i = 0; i < collections.count; i++) {
        const int64_t count = value_of(&collections, i);
        name = count != kinds[i].collections ? kinds[i].name : name;
        kinds[i].collections = count;
    }
    return name;
}
