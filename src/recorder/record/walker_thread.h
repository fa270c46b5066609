/*
 * A blocked thread cannot walk its own script frames, and a signal would cut its call short. The
 * collector walks them where it has the walker's code, as it has an adapter's. Under the wall
 * clock, a process that has any other walker gets one more thread, which runs them all when the
 * collector asks. libc knows nothing of it, and it takes no signals. All of this is signal-safe.
 */
#pragma once

/* Starts it, unless it runs already or the clock is not the wall's. */
void walker_thread_want(void);

/*
 * These two go round a call for which the process must have only its own threads. The walker thread
 * ends, and the caller's ticks do not bring it back until a little after the second.
 */
void walker_thread_pause(void);
void walker_thread_end_pause(void);

/* Ends it for good. Blocked threads then have only the frames that the collector can walk. */
void walker_thread_forbid(void);

/* Each tick calls this. A forked child has no walker thread until then. */
void walker_thread_resume(void);
void walker_thread_after_fork(void);

/* Replaces one that runs, so that it has the caller's user and groups. */
void walker_thread_renew(void);

/* A thread calls this before it ends, since the walker thread may be using its variables. */
void walker_thread_await(void);
