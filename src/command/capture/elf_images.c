#include "capture/elf_images.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "system/mapped_file.h"

#define REPLACED "it was replaced while the program ran"

enum { TAIL_SIZE = 64 << 10 }; /* the end of a file has its section headers and symbols' names */

static size_t tail_size(const ElfFile *file) {
    return MIN(file->size, TAIL_SIZE);
}

static uint32_t checksum(const char *bytes, size_t size) {
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, size);
}

static bool has_same_status(const Image *image, const struct stat *status) {
    return status->st_size == image->module.file_size &&
           clock_nanoseconds(status->st_mtim) == image->module.modified;
}

/* Returns false if it is not the file that was running. */
static bool remember_file(Image *image, int fd) {
    const size_t size = tail_size(&image->file);
    OWNED_STRING tail = memory_allocate(size, 1);
    struct stat status = {0};
    const bool is_same = pread(fd, tail, size, (off_t)(image->file.size - size)) == (ssize_t)size &&
                         fstat(fd, &status) == 0 && has_same_status(image, &status);
    image->inode = status.st_ino;
    image->tail_checksum = checksum(tail, size);
    return is_same;
}

/* With no descriptor, only a file that is still at its path has a status. */
static bool is_as_remembered(const Image *image) {
    const ElfFile *file = &image->file;
    struct stat status;
    return checksum(file->bytes + file->size - tail_size(file), tail_size(file)) ==
               image->tail_checksum &&
           (stat(image->path, &status) != 0 || status.st_ino != image->inode ||
            has_same_status(image, &status));
}

/* A build id that no segment holds is not seen in memory, so the file's own may be more. */
static bool is_same_file(const Image *image) {
    const Span id = elf_file_build_id(&image->file);
    OWNED_STRING digits = build_id_format((const uint8_t *)id.start, span_size(id));
    return image->build_id[0] ? strcmp(digits, image->build_id) == 0
                              : image->module.is_vdso || is_as_remembered(image);
}

static void give_up(Image *image, const char *problem) {
    elf_file_close(&image->file);
    image->problem = memory_format("%s", problem);
}

static void hold_file(Image *image, int fd) {
    Error error;
    if (!elf_file_map(&image->file, fd, &error)) {
        give_up(image, error.message);
    } else if (!image->build_id[0] && !image->module.is_vdso && !remember_file(image, fd)) {
        give_up(image, REPLACED);
    }
}

void image_load(Image *image) {
    Error error;
    if (!image->file.bytes) {
        return;
    }
    if (!elf_file_load(&image->file, &error)) {
        give_up(image, error.message);
    } else if (!is_same_file(image)) {
        give_up(image, REPLACED);
    } else {
        image->binary = binary_open(image->file, image->path);
        image->file = (ElfFile){0};
    }
}

void images_init(Images *images) {
    *images = (Images){.by_identity = INTERNER_OF(Image)};
}

static int open_file(const WireModule *module, const char *path) {
    static const char self[] = "/proc/self/";
    const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;
    const bool is_in_self = strncmp(path, self, strlen(self)) == 0;
    const int fd = is_in_self ? -1 : open(path, flags);
    if (fd >= 0 || !(is_in_self || module->is_program)) {
        return fd;
    }
    OWNED_STRING through_process =
        memory_format("/proc/%d/%s", module->pid, is_in_self ? path + strlen(self) : "exe");
    return open(through_process, flags);
}

/* A process and the kernel may know one file by two paths, as when it is in "bin/../lib". */
static char *identify(const WireModule *module, const char *build_id, const char *path) {
    OWNED_STRING real = build_id[0] ? memory_format("%s", "") : realpath(path, NULL);
    return memory_format("%s %lld %lld %s", build_id, (long long)module->file_size,
                         (long long)module->modified, real ? real : path);
}

/* `opened` is the file, or -1. */
static Image *add(Images *images, const WireModule *module, const char *directory, const char *path,
                  int opened) {
    OWNED_STRING full_path =
        path_join(module->is_vdso ? "" : directory, module->is_vdso ? VDSO_NAME : path);
    OWNED_STRING build_id = build_id_format(module->build_id, module->build_id_size);
    OWNED_STRING identity = identify(module, build_id, full_path);
    Image *image = interner_put(&images->by_identity, identity, strlen(identity));
    if (image->path) {
        image->is_in_use = true;
        return image;
    }

    *image = (Image){.path = memory_format("%s", full_path),
                     .build_id = memory_format("%s", build_id),
                     .module = *module,
                     .resolutions = INTERNER_OF(Resolution),
                     .is_in_use = true};
    if (module->is_recorder) {
        return image;
    }
    const int fd = opened >= 0       ? opened
                   : module->is_vdso ? vdso_open()
                                     : open_file(module, full_path);
    if (fd < 0) {
        give_up(image, strerror(errno));
        return image;
    }
    hold_file(image, fd);
    if (fd != opened) {
        close(fd);
    }
    return image;
}

Image *images_add(Images *images, const WireModule *module, const char *directory,
                  const char *path) {
    return add(images, module, directory, path, -1);
}

void images_add_opened(Images *images, const WireModule *module, const char *path, int fd) {
    add(images, module, "", path, fd);
}

static void free_resolutions(Image *image) {
    INTERNER_EACH(id, &image->resolutions)
        ARRAY_FREE(&((Resolution *)interner_at(&image->resolutions, id))->frames);
    interner_free(&image->resolutions);
}

/* A blank image is opened again if it is heard of again. */
static void make_blank(Image *image) {
    elf_file_close(&image->file);
    binary_close(image->binary);
    free_resolutions(image);
    free(image->path);
    free(image->build_id);
    free(image->problem);
    *image = (Image){0};
}

void images_forget(Images *images) {
    INTERNER_EACH(id, &images->by_identity) {
        Image *image = interner_at(&images->by_identity, id);
        if (!image->is_in_use) {
            make_blank(image);
        } else if (!image_keeps_resolutions(image)) {
            free_resolutions(image);
        }
        image->is_in_use = false;
    }
}

void images_free(Images *images) {
    INTERNER_EACH(id, &images->by_identity)
        make_blank(interner_at(&images->by_identity, id));
    interner_free(&images->by_identity);
}
