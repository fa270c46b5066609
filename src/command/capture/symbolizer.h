/*
 * Looks sampled addresses up in their files on another thread, while the program runs, to keep the
 * last wait short. All functions are for the collector's thread.
 */
#pragma once

#include <pthread.h>

#include "capture/elf_images.h"

/* An address in a file. `function_start` is as for binary_resolve. */
typedef struct Lookup {
    Image *image;
    uint64_t address;
    uint64_t function_start;
} Lookup;

typedef struct Request {
    Lookup lookup;
    Resolution *resolution;
    bool loads_image; /* it is the image's first */
} Request;

typedef enum SymbolizerPace {
    PACE_BACKGROUND,
    PACE_PAUSED,
    PACE_FINISHING, /* the program has ended, so there is nobody to give way to */
    PACE_STOPPED,
} SymbolizerPace;

typedef struct Symbolizer {
    pthread_mutex_t lock; /* guards the next five, and the resolutions that are in the queue */
    ARRAY(Request) queue;
    size_t done_count;
    size_t pending_loads;
    SymbolizerPace pace;
    bool is_busy; /* with a request, and so with its image */
    pthread_cond_t changed;
    pthread_t thread;
    bool has_thread;
    bool is_finished;
    bool is_abandoned;
} Symbolizer;

void symbolizer_init(Symbolizer *symbolizer);

/*
 * Returns false if the thread is still at work after an interruption. Then neither the symbolizer
 * nor any image may be freed.
 */
bool symbolizer_free(Symbolizer *symbolizer);

/* The look-up for a native frame, given its address in the file and its WireNativeFrame's offset.
 */
Lookup lookup_of(Image *image, uint64_t address, uint64_t function_offset);

/* Asks for a look-up that will be needed. */
void symbolizer_request(Symbolizer *symbolizer, Lookup lookup);

/*
 * Asks the thread to pause once all images are loaded, and returns at once whether it has paused.
 * The process may then fork, and the child calls symbolizer_disown.
 */
bool symbolizer_pause(Symbolizer *symbolizer);
void symbolizer_resume(Symbolizer *symbolizer);
void symbolizer_disown(Symbolizer *symbolizer);

/* While it is paused, drops the requests whose resolutions images_forget will free. */
void symbolizer_forget(Symbolizer *symbolizer);

/*
 * Waits for all requests, with a line of progress. An interruption (base/interruption.h) ends the
 * wait, and after one, no image's `binary` may be used.
 */
void symbolizer_finish(Symbolizer *symbolizer);

/* After that. It does the look-up if nobody has, unless there has been an interruption. */
const Resolution *symbolizer_resolve(Lookup lookup);
