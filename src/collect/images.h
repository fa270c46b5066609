/*
 * The ELF files that were running. Each is opened as soon as it is first sampled, in case it is
 * rebuilt or deleted, and indexed on another thread, so that the wait at the end is short.
 */
#pragma once

#include <pthread.h>

#include "base/interner.h"
#include "symbolize/binary.h"
#include "wire/wire.h"

typedef struct Image {
    char *path;
    char *build_id;
    WireModule module;
    int fd;
    /* After images_finish: the file, or else why it could not be used. */
    Binary *binary;
    char *problem;
} Image;

typedef struct Images {
    Interner by_identity;
    pthread_mutex_t lock; /* guards the next two */
    ARRAY(Image *) queue;
    bool is_closed;
    pthread_cond_t changed;
    pthread_t loader;
    bool has_loader;
} Images;

void images_init(Images *images);

/* The image lasts until images_free. Processes that run the same file share one. */
Image *images_add(Images *images, const WireModule *module, const char *directory,
                  const char *path);

/* Waits until all are loaded. */
void images_finish(Images *images);

void images_free(Images *images);
