/* What the VM says that it did, sorted into the report's groups. */
#include "analysis/vm.h"

bool measure_is_size(const char *name) {
    return span_ends_with(span_of(name), "bytes");
}

static VmGroup group_of(const char *name, const Measure *measure) {
    switch (measure->kind) {
    case SEAM_MEASURE_FACT:
        return VM_FACTS;
    case SEAM_MEASURE_GAUGE:
        return measure_is_size(name) ? VM_MEMORY : VM_GAUGES;
    case SEAM_MEASURE_PHASE:
        if (measure->layer == SEAM_LAYER_COMPILER && strcasestr(name, "compact")) {
            return VM_COMPACTIONS;
        }
        return measure->layer == SEAM_LAYER_GC ? VM_COLLECTIONS : VM_PHASES;
    default:
        return VM_EVENTS;
    }
}

static int compare_measures(const void *left, const void *right, void *context) {
    (void)context;
    return strcmp(((const VmMeasure *)left)->name, ((const VmMeasure *)right)->name);
}

static void add_event(VmReport *report, const char *name, int64_t count) {
    ARRAY_PUSH(&report->groups[VM_EVENTS],
               (VmMeasure){name, {.kind = SEAM_MEASURE_EVENT, .count = count}});
}

static void add_kernel_figures(VmReport *report, const Recording *recording) {
    /* Every process has some memory, so without that figure the zeros are unknowns. */
    if (recording->peak_memory <= 0) {
        return;
    }
    ARRAY_PUSH(&report->groups[VM_MEMORY],
               (VmMeasure){"resident bytes",
                           {.kind = SEAM_MEASURE_GAUGE, .largest = recording->peak_memory}});
    add_event(report, "context switches, voluntary", recording->voluntary_switches);
    add_event(report, "context switches, forced", recording->forced_switches);
    add_event(report, "page faults, minor", recording->minor_faults);
    add_event(report, "page faults, major", recording->major_faults);
}

void vm_group_measures(VmReport *report, const Profile *profile) {
    ARRAY_EACH(measure, &profile->measures) {
        const char *name = profile_string(profile, measure->name);
        VmMeasures *group = &report->groups[group_of(name, measure)];
        ARRAY_PUSH(group, (VmMeasure){name, *measure});
    }
    for (VmGroup group = 0; group < VM_GROUP_COUNT; group++) {
        ARRAY_SORT(&report->groups[group], compare_measures, NULL);
    }
    add_kernel_figures(report, &profile->recording);
}
