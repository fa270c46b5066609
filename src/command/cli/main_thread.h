/* The process's first thread cannot always run the command. */
#pragma once

typedef int MainFunction(int argc, char **argv);

/*
 * Calls `work`, and returns its status or exits with it. It gets a thread of its own if `ulimit -s`
 * is too low for Seam, or if this process inherits orphans, as pid 1 does. Those are then reaped.
 */
int main_thread_run(MainFunction *work, int argc, char **argv);
