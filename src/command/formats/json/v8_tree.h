/* The call tree and the samples of V8's profilers, from a file of their own or a trace's chunks. */
#pragma once

#include "formats/import/import.h"
#include "formats/json/tape.h"

typedef struct V8Node {
    const Json *source;
    uint32_t parent; /* these are indices of V8Tree.nodes, plus one */
    StackId stack;
    bool is_placed;
    bool is_on_path;
    /* V8 says how many of a node's samples each line had, but not which. */
    const Json *lines;
    const Json *next_line;
    StackId line_stack;
    int64_t ticks_left;
} V8Node;

typedef struct V8Sample {
    int64_t time;
    const Json *node;
} V8Sample;

typedef struct V8Tree {
    Import *import;
    const JsonTape *tape;
    ARRAY(V8Node) nodes;
    Interner ids; /* to a node */
    ARRAY(V8Sample) samples;
    ThreadId thread;
    int64_t clock; /* the time of the latest sample, or else the start */
    int64_t end;   /* zero if it is unknown */
    bool has_times;
} V8Tree;

/* Each message continues a sentence that starts with the file's name. */

V8Tree v8_tree_begin(Import *import, const JsonTape *tape);
void v8_tree_free(V8Tree *tree);

/* For a file that holds one tree: parses it, and has `read` fill a new tree from it. */
bool v8_tree_import(const Bytes *contents, Import *import, bool (*read)(V8Tree *, Error *),
                    Error *error);

/* An array of nodes that name their children or their parent by id. */
bool v8_tree_add_nodes(V8Tree *tree, const Json *nodes, Error *error);

/* The older shape: a node that holds its children. */
void v8_tree_add_head(V8Tree *tree, const Json *head);

/* Node ids, and microseconds: since the sample before if `are_deltas`. `times` may be NULL. */
bool v8_tree_add_samples(V8Tree *tree, const Json *ids, const Json *times, bool are_deltas,
                         Error *error);

/* Gives each node its stack. v8_tree_finish does this itself. */
bool v8_tree_place(V8Tree *tree, Error *error);

/* Adds the entries of "wall", or of "samples" if there are no times. Their times are V8's own. */
bool v8_tree_finish(V8Tree *tree, Error *error);
