/*
 * The ELF files that were running. Each is mapped as soon as we hear of it, in case it is rebuilt
 * or deleted. Only those that are sampled are read.
 */
#pragma once

#include "base/interner.h"
#include "symbolize/binary.h"
#include "wire/wire.h"

/* What a file says of one address. */
typedef struct Resolution {
    SourceFrames frames; /* none if the file could not be used */
    const char *problem; /* as from binary_problem */
    bool is_known;
} Resolution;

typedef struct Image {
    char *path;
    char *build_id;
    WireModule module;
    ElfFile file; /* closed once it is loaded, or if it cannot be */
    /* For a file that has no build id to show whether it has been overwritten. */
    ino_t inode;
    uint32_t tail_checksum;
    Interner resolutions; /* which capture/symbolizer.h fills */
    bool is_requested;    /* of the symbolizer, at any time */
    bool is_in_use;       /* since the last images_forget */
    /* After image_load: the file, or else why it could not be used. */
    Binary *binary;
    char *problem;
} Image;

typedef struct Images {
    Interner by_identity;
} Images;

void images_init(Images *images);

/* The image lasts until images_free. Processes that run the same file share one. */
Image *images_add(Images *images, const WireModule *module, const char *directory,
                  const char *path);

/* Goes before that, for a file that its path may not lead to. The caller keeps `fd`. */
void images_add_opened(Images *images, const WireModule *module, const char *path, int fd);

/* Whether images_forget will leave its resolutions. A long run meets ever more addresses. */
static inline bool image_keeps_resolutions(const Image *image) {
    enum { MOST_KEPT = 10000 };
    return image->is_in_use && interner_count(&image->resolutions) <= MOST_KEPT;
}

/* Closes the files that are not in use. */
void images_forget(Images *images);

/* Reads the file, unless that has been tried. */
void image_load(Image *image);

void images_free(Images *images);
