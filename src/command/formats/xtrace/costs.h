/* Sums what a trace shows into the datasets "wall", "calls" and "commands". */
#pragma once

#include "formats/import/import.h"

/* Commands hold expanded values, so each may differ. Past this many, they go by name alone. */
enum { XTRACE_MAX_TEXTS = 20000 };

typedef struct XtraceCost {
    size_t entry; /* its latest in "wall", plus one */
    int64_t calls;
    int64_t commands;
    int64_t longest;
    Span longest_command;
} XtraceCost;

typedef struct XtraceCosts {
    Import *import;
    ThreadId thread;
    ARRAY(XtraceCost) stacks; /* by StackId */
    Dataset wall;
    Interner texts; /* of commands that are frames */
} XtraceCosts;

XtraceCosts xtrace_costs_begin(Import *import);

/* It may move at the next call. */
XtraceCost *xtrace_cost_of(XtraceCosts *costs, StackId stack);

/* A frame for the command itself, for logs that give no better place. */
StackId xtrace_costs_push_command(XtraceCosts *costs, StackId stack, Span command);

void xtrace_costs_add_time(XtraceCosts *costs, StackId stack, int64_t start, int64_t duration);

/* The scripts may have changed or be elsewhere, so a line's text is its slowest command. */
void xtrace_costs_offer_text(XtraceCosts *costs, StackId line, Span command, int64_t duration);

/* Moves all into the profile, and frees the rest. */
void xtrace_costs_finish(XtraceCosts *costs);
