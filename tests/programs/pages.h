/* Memory that malloc does not know of, and that the kernel takes long to free. */
#pragma once

#include <sys/mman.h>

#include "program.h"

static inline void fill_pages(size_t size) {
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise(pages, size, MADV_NOHUGEPAGE);
    memset(pages, 1, size);
}
