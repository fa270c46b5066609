/* All that the recorded processes have sent, checked and sorted, but not yet given names. */
#pragma once

#include "collect/images.h"
#include "collect/interleave.h"
#include "collect/sources.h"
#include "wire/nodes.h"

/* Raw stacks are a prefix tree. A node's id is higher than its parent's, and zero is the root. */
typedef uint32_t RawStackId;

typedef struct RawNode {
    RawFrame frame;
    uint64_t parent;
} RawNode;

typedef struct RawSample {
    int64_t time;
    int64_t weight;
    uint32_t count;
    WireId thread;
    RawStackId stack;
    bool in_kernel;
} RawSample;

typedef struct RawTreeNode {
    WireId tree;
    uint32_t thread; /* a WireId, until the profile's threads are known */
    WireNode node;   /* settled */
} RawTreeNode;

typedef struct RawModule {
    Image *image;
    uint64_t bias;
} RawModule;

typedef struct RawFunction {
    WireFunction wire;
    Definition definition; /* as the runtime gave it */
    const char *file;
    const char *language;
    Source *source; /* if it is in a file */
} RawFunction;

typedef struct RawText {
    Bytes text;
    size_t received;
} RawText;

typedef struct Capture {
    /* By WireId. Threads are WireThreads, and the others what their names say. */
    Interner threads;
    Interner modules;
    Interner functions;
    Interner texts;

    Interner stacks; /* its keys are RawNodes */
    ARRAY(RawSample) samples;
    ARRAY(WireRemainder) remainders;
    ARRAY(WireMark) marks;
    ARRAY(RawTreeNode) tree_nodes;
    int64_t counted_cost; /* as in WireNodes */
    int64_t timed_cost;
    Interner warnings;
    Interner programs; /* the paths that exec was called with */
    Interner strings;
    Images images;
    Sources sources;
    int64_t cut_samples;
    int64_t broken_samples;
    int64_t damaged_lanes;

    /* The last sample's frames, and the node of each: the next one shares most of them. */
    RawFrames frames;
    ARRAY(RawStackId) path;
} Capture;

void capture_init(Capture *capture);
void capture_free(Capture *capture);

/* A LaneSink. A malformed record is counted, and ends its lane. */
void capture_add_records(void *capture, const unsigned char *records, size_t size);

/* The stack that has `frame` called from `parent`. */
RawStackId capture_push(Capture *capture, RawStackId parent, const RawFrame *frame);

/* Takes printf's arguments. A warning is kept once, however often it comes. */
#define CAPTURE_WARN(capture, ...) interner_format(&(capture)->warnings, __VA_ARGS__)

/* Warns if the recorder cannot be loaded into a program that is being run. */
void capture_check_program(Capture *capture, const char *path);
