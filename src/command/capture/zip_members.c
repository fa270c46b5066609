#include "capture/zip_members.h"

#include <minizip/unzip.h>
#include <unistd.h>

#include "base/memory.h"

static bool read_current(unzFile archive, size_t limit, Bytes *contents) {
    unz_file_info64 info;
    if (unzGetCurrentFileInfo64(archive, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
        info.uncompressed_size > limit || unzOpenCurrentFile(archive) != UNZ_OK) {
        return false;
    }
    ARRAY_RESERVE(contents, info.uncompressed_size + 1);
    contents->count = info.uncompressed_size;
    contents->items[contents->count] = '\0';
    const int size = unzReadCurrentFile(archive, contents->items, contents->count);
    return unzCloseCurrentFile(archive) == UNZ_OK && size == (int)contents->count;
}

bool zip_member_read(Root root, const char *path, size_t limit, Bytes *contents) {
    enum { CASE_SENSITIVE = 1 };
    OWNED_STRING outer = memory_format("%s", path);
    int fd = -1;
    for (char *slash; fd < 0 && (slash = strrchr(outer, '/'));) {
        *slash = '\0';
        fd = root_open_file(root, outer, 0, &(struct stat){0});
    }
    if (fd < 0) {
        return false;
    }
    OWNED_STRING opened = memory_format("/proc/self/fd/%d", fd);
    unzFile archive = unzOpen64(opened);
    close(fd);
    if (!archive) {
        return false;
    }
    const bool is_read =
        unzLocateFile(archive, path + strlen(outer) + 1, CASE_SENSITIVE) == UNZ_OK &&
        read_current(archive, limit, contents);
    unzClose(archive);
    if (!is_read) {
        ARRAY_FREE(contents);
    }
    return is_read;
}
