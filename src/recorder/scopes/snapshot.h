/* A copy of this process's records, with every call tree's figures as they are now. */
#pragma once

#include "scopes/control.h"
#include "scopes/forest.h"

typedef struct Snapshot {
    char *bytes; /* from malloc */
    size_t size;
    size_t capacity;
    RunInfo run;
    Sampled sampled;
} Snapshot;

/* Without `everything` it holds only functions, trees and warnings. False if memory is short. */
bool snapshot_take(Snapshot *snapshot, bool everything);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SNAPSHOT_EACH(record, snapshot)                                    \
    for (const WireRecord *record = (const WireRecord *)(snapshot)->bytes; \
         (const char *)record < (snapshot)->bytes + (snapshot)->size;      \
         record = (const WireRecord *)((const char *)record + record->size))
/* NOLINTEND(bugprone-macro-parentheses) */
