/* A histogram of the machine addresses that samples interrupted. */
#pragma once

#include "analysis/selection.h"

enum { ADDRESSES_SCREENFUL = 40 };

/*
 * Zeroed, it takes every address, in the least buckets of which a screenful has most of the cost.
 */
typedef struct AddressOptions {
    uint64_t start;
    uint64_t end; /* the first address past the range; zero for none */
    uint64_t bucket_size;
} AddressOptions;

/* Addresses are those of a module's file or, with no module, where generated code was loaded. */
typedef struct Bucket {
    ModuleId module;
    uint64_t address;
    Cost self;
    FunctionId function; /* the one that has most of it */
    size_t function_count;
} Bucket;

typedef struct Histogram {
    ARRAY(Bucket) buckets; /* those that have samples, by module and address */
    uint64_t bucket_size;
} Histogram;

/* Of the listed functions' self cost. The caller frees the buckets. */
Histogram addresses_compute(const Selection *selection, const AddressOptions *options);

/* By module and address. */
ArrayComparison bucket_compare;

/*
 * The part of a stack that ends at the instruction that was running, or zero if that is unknown.
 * Script frames, scopes and the kernel have no address, and lie under the frame that has it.
 */
StackId addresses_running(const Profile *profile, StackId stack);
