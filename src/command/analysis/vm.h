/* A VM engineer's view: which kind of code the samples were in, and what the VM says it did. */
#pragma once

#include "analysis/flat.h"

typedef enum VmPartKind {
    VM_GENERATED,
    VM_OWN_CODE, /* an interpreter that the VM generates for itself counts here */
    VM_ELSEWHERE,
    VM_NO_FUNCTION,
    VM_PART_COUNT
} VmPartKind;

/* Neighbouring bytecodes of one line or, in a function that has none, one line. */
typedef struct VmRange {
    StringId file;
    uint32_t line;
    uint32_t first; /* offsets plus one, as in a Location */
    uint32_t last;
    Cost self;
} VmRange;

typedef struct VmTier {
    StringId name;
    Cost self;
} VmTier;

typedef struct VmFunction {
    FunctionId function;
    Cost self;
    int64_t layers[LAYER_COUNT];
    ARRAY(VmTier) tiers; /* the dearest first, like the ranges */
    ARRAY(VmRange) ranges;
} VmFunction;

typedef struct VmPart {
    Cost cost;
    Cost layers[LAYER_COUNT];
    ARRAY(VmFunction) functions; /* those that the selection lists */
} VmPart;

typedef enum VmGroup {
    VM_FACTS,
    VM_MEMORY,
    VM_COLLECTIONS,
    VM_COMPACTIONS,
    VM_PHASES,
    VM_EVENTS,
    VM_GAUGES,
    VM_GROUP_COUNT
} VmGroup;

/* One of the profile's measures, or one of the kernel's figures as if it were one. */
typedef struct VmMeasure {
    const char *name;
    Measure values;
} VmMeasure;

typedef ARRAY(VmMeasure) VmMeasures;

typedef struct VmReport {
    VmPart parts[VM_PART_COUNT];
    Cost in_vm;                        /* the first two parts */
    VmMeasures groups[VM_GROUP_COUNT]; /* of the whole run, whatever the filter */
} VmReport;

/* Where the report counts a stack. */
typedef struct VmPlace {
    VmPartKind part;
    const Location *frame; /* it lasts as long as the path does */
    StringId tier;
} VmPlace;

VmPlace vm_place(const Profile *profile, const Path *path);

VmReport vm_compute(const Selection *selection, SortKey key);
void vm_free(VmReport *report);

/* The part of vm_compute that fills `groups`. */
void vm_group_measures(VmReport *report, const Profile *profile);

static inline bool vm_includes(VmPartKind part) {
    return part <= VM_OWN_CODE;
}

/* Whether a measure's values are in bytes. */
bool measure_is_size(const char *name);
