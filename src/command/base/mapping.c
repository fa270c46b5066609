#include "base/mapping.h"

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Memory is freed in steps of this size, to spare system calls. It is a multiple of a page. */
enum { RELEASE_SIZE = 1 << 20 };

enum { EXIT_BAD_INPUT = 2 };

static struct {
    char *start;
    size_t size;
    size_t released;
    struct sigaction previous;
} mapping;

static void exit_on_lost_page(int signal) {
    static const char message[] = "seam: the file was cut short, or failed, while it was read\n";
    (void)signal;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_BAD_INPUT);
}

/* Blank memory goes under the file, in case the zero byte needs a page of its own. */
static char *map_with_spare_byte(int fd, size_t size) {
    const int access = PROT_READ | PROT_WRITE;
    char *start = mmap(NULL, size + 1, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED &&
        mmap(start, size, access, MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED) {
        munmap(start, size + 1);
        return NULL;
    }
    return start != MAP_FAILED ? start : NULL;
}

bool mapping_open(const char *path, size_t limit, Bytes *contents) {
    struct stat status;
    /* Opening a pipe would take it from its next reader. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (size_t)status.st_size > limit) {
        return false;
    }
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    mapping.size = (size_t)status.st_size;
    mapping.released = 0;
    mapping.start = map_with_spare_byte(fd, mapping.size);
    close(fd);
    if (!mapping.start) {
        return false;
    }
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = exit_on_lost_page}, &mapping.previous);
    mapping.start[mapping.size] = '\0'; /* it stays so if the file grows */
    *contents = (Bytes){.items = mapping.start, .count = mapping.size};
    return true;
}

void mapping_close(void) {
    munmap(mapping.start, mapping.size + 1);
    sigaction(SIGBUS, &mapping.previous, NULL);
    mapping.start = NULL;
}

void mapping_release(const char *position) {
    const size_t offset = (uintptr_t)position - (uintptr_t)mapping.start;
    if (mapping.start && offset <= mapping.size && offset >= mapping.released + RELEASE_SIZE) {
        const size_t end = offset - offset % RELEASE_SIZE;
        madvise(mapping.start + mapping.released, end - mapping.released, MADV_DONTNEED);
        mapping.released = end;
    }
}
