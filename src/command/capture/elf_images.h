/*
 * The ELF files that were running. Each is mapped as soon as we hear of it, in case it is rebuilt
 * or deleted. Those that are sampled are indexed on another thread, to keep the last wait short.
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
    ElfFile file; /* closed once it is loaded, or if it cannot be */
    /* For a file that has no build id to show whether it has been overwritten. */
    ino_t inode;
    uint32_t tail_checksum;
    bool is_queued;
    bool is_in_use; /* since the last images_forget */
    /* After image_load: the file, or else why it could not be used. */
    Binary *binary;
    char *problem;
} Image;

typedef struct Images {
    Interner by_identity;
    pthread_mutex_t lock; /* guards the next three */
    ARRAY(Image *) queue;
    size_t loaded_count;
    bool is_closed;
    pthread_cond_t changed;
    pthread_t loader;
    bool has_loader;
} Images;

void images_init(Images *images);

/* The image lasts until images_free. Processes that run the same file share one. */
Image *images_add(Images *images, const WireModule *module, const char *directory,
                  const char *path);

/* Goes before that, for a file that its path may not lead to. The caller keeps `fd`. */
void images_add_opened(Images *images, const WireModule *module, const char *path, int fd);

/* Starts loading an image that will be needed. */
void images_prefetch(Images *images, Image *image);

/* Whether all of those are done, so that the process may fork. */
bool images_are_loaded(Images *images);

/* For the child of such a fork, which has no other thread. */
void images_disown_loader(Images *images);

/* Closes the files that are not in use. They must all be loaded. */
void images_forget(Images *images);

/* Waits for those that are loading. After it, image_load loads any other. */
void images_finish(Images *images);
void image_load(Image *image);

void images_free(Images *images);
