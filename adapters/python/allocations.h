/* Reports the blocks of Python's own allocator, for `seam record --alloc`. */
#pragma once

/* Call it with the GIL, once Python has chosen its allocators. Call it again if Python restarts. */
void python_watch_allocations(void);
