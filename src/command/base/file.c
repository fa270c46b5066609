#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum { BLOCK_SIZE = 1 << 16 };

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

bool file_read(const char *path, size_t limit, Bytes *contents, Error *error) {
    FILE *stream = is_standard_stream(path) ? stdin : fopen(path, "rbe");
    struct stat status;
    if (!stream) {
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    }
    const size_t size = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    bool is_too_long = size > limit;
    while (!is_too_long && !feof(stream) && !ferror(stream)) {
        ARRAY_RESERVE(contents, (contents->count > size ? contents->count : size) + BLOCK_SIZE);
        contents->count += fread(contents->items + contents->count, 1, BLOCK_SIZE, stream);
        is_too_long = contents->count > limit;
    }
    const int cause = ferror(stream) ? errno : 0;
    if (stream != stdin) {
        fclose(stream);
    }
    if (!is_too_long && !cause) {
        bytes_append_text(contents, "");
        return true;
    }
    ARRAY_FREE(contents);
    return cause ? FAIL(error, "cannot read %s: %s", path, strerror(cause))
                 : FAIL(error, "%s is larger than the limit of %zu MiB", path, limit >> 20);
}

bool file_is_same(const char *left, const char *right) {
    struct stat a;
    struct stat b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

char *path_join(const char *directory, const char *path) {
    char *joined = path[0] == '/' || !directory[0] ? memory_format("%s", path)
                                                   : memory_format("%s/%s", directory, path);
    char *to = joined;
    for (const char *from = joined; *from;) {
        const bool starts_part = to == joined || to[-1] == '/';
        if (starts_part && from[0] == '.' && from[1] == '/') {
            from += 2;
        } else if (starts_part && from != joined && *from == '/') {
            from++;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return joined;
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool fail_to_write(const char *path, int cause, Error *error) {
    return FAIL(error, "cannot write %s: %s", is_standard_stream(path) ? "standard output" : path,
                strerror(cause));
}

static void discard(Output *output) {
    if (output->temporary) {
        unlink(output->temporary);
    }
    free(output->temporary);
    free(output->target);
    *output = (Output){.path = output->path};
}

static mode_t default_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

static unsigned random_number(void) {
    unsigned number = (unsigned)getpid();
    (void)!getrandom(&number, sizeof number, GRND_NONBLOCK);
    return number;
}

static FILE *open_temporary(Output *output, const struct stat *existing) {
    output->target = existing ? realpath(output->path, NULL) : memory_format("%s", output->path);
    if (!output->target || (existing && access(output->target, W_OK) != 0)) {
        return NULL;
    }
    const int directory_length = (int)(path_base(output->target) - output->target);
    OWNED_STRING directory = memory_format("%.*s.", directory_length, output->target);
    OWNED_STRING name = memory_format("%sseam-%08x", directory, random_number());
    /* Not every file system has unnamed files, and naming one takes /proc. */
    int fd = access("/proc/self/fd", X_OK) == 0
                 ? open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR)
                 : -1;
    output->is_unnamed = fd >= 0;
    if (fd < 0) {
        fd = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    }
    if (fd < 0) {
        return NULL;
    }
    output->temporary = memory_format("%s", name);
    fchmod(fd, existing ? existing->st_mode & ACCESSPERMS : default_mode());
    return memory_checked(fdopen(fd, "wb"));
}

bool output_open(Output *output, const char *path, Error *error) {
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    *output = (Output){.path = path};
    if (is_standard_stream(path)) {
        output->stream = stdout;
    } else if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "wbe");
    } else if (exists || (errno == ENOENT && path_base(path)[0])) {
        output->stream = open_temporary(output, exists ? &status : NULL);
    }
    if (output->stream) {
        return true;
    }
    const int cause = errno;
    discard(output);
    return fail_to_write(path, cause, error);
}

static bool give_name(const Output *output) {
    OWNED_STRING opened = memory_format("/proc/self/fd/%d", fileno(output->stream));
    return linkat(AT_FDCWD, opened, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

bool output_close(Output *output, Error *error) {
    bool is_written = fflush(output->stream) == 0 && !ferror(output->stream) &&
                      (!output->is_unnamed || give_name(output));
    is_written = (output->stream == stdout || fclose(output->stream) == 0) && is_written;
    if (is_written && output->temporary) {
        is_written = rename(output->temporary, output->target) == 0;
    }
    const int cause = errno;
    discard(output);
    return is_written || fail_to_write(output->path, cause, error);
}

bool output_check(const char *path, Error *error) {
    struct stat status;
    Output output;
    /* Opening a pipe would wait for its reader, and closing it would end the reader's input. */
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        return access(path, W_OK) == 0 || fail_to_write(path, errno, error);
    }
    if (!output_open(&output, path, error)) {
        return false;
    }
    if (output.stream != stdout) {
        fclose(output.stream);
    }
    discard(&output);
    return true;
}
