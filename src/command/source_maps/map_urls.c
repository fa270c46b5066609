#include "source_maps/map_urls.h"

#include <ctype.h>
#include <netinet/in.h>
#include <resolv.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "source_maps/map_json.h"

enum { LARGEST_MAP = 256 << 20 };

static void decode_escapes(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        const bool is_escape =
            *from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to++ = is_escape ? (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from;
        from += is_escape ? 2 : 0;
    }
    *to = '\0';
}

/* A source need not exist, so no system call can do this. */
static void remove_parent_steps(char *path) {
    for (char *step = path; (step = strstr(step, "/../"));) {
        char *folder = memrchr(path, '/', (size_t)(step - path));
        folder = folder ? folder + 1 : path;
        if (step == folder || strncmp(folder, "../", strlen("../")) == 0) {
            step++;
            continue;
        }
        const char *rest = step + strlen("/../");
        memmove(folder, rest, strlen(rest) + 1);
        step = path;
    }
}

/* A bundler's URL, such as webpack://shop/./src/cart.js, has a path from the project's folder. */
static char *resolve(const char *base, const char *url) {
    const char *scheme_end = strstr(url, "://");
    const char *path = scheme_end ? strchrnul(scheme_end + strlen("://"), '/') : url;
    const bool is_of_bundler = scheme_end && strncmp(url, "file:", strlen("file:")) != 0;
    OWNED_STRING folder =
        memory_format("%.*s", is_of_bundler ? 0 : (int)(path_base(base) - base), base);
    OWNED_STRING decoded = memory_format("%s", path + (is_of_bundler && *path));
    decode_escapes(decoded);
    char *joined = path_join(folder, decoded);
    remove_parent_steps(joined);
    return joined;
}

static bool decode_inline(char *url, Bytes *json, Error *error) {
    char *data = strchr(url, ',');
    if (data && memmem(url, (size_t)(data - url), ";base64", strlen(";base64"))) {
        ARRAY_RESERVE(json, strlen(data) + 1);
        const int size = b64_pton(data + 1, (unsigned char *)json->items, json->capacity);
        json->count = size > 0 ? (size_t)size : 0;
        return size > 0 || FAIL(error, "it is not valid base64");
    }
    decode_escapes(data ? data + 1 : url);
    bytes_append_text(json, data ? data + 1 : "");
    return true;
}

/* NULL if there is none. One that has a quote is in a string of a tool that writes such comments.
 */
static char *find_url(const char *text) {
    static const char comment[] = "//# sourceMappingURL=";
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, comment));) {
        last = at += strlen(comment);
    }
    const size_t length = last ? strcspn(last, " \t\r\n") : 0;
    return length > 0 && strcspn(last, "\"'`") >= length ? memory_checked(strndup(last, length))
                                                         : NULL;
}

static bool has_changed(Root root, const char *path, int64_t modified) {
    struct stat status;
    return root_find_file(root, path, &status) && clock_nanoseconds(status.st_mtim) != modified;
}

MapSearch map_urls_load(Root root, const char *script_path, int64_t script_time, const char *text,
                        SourceMap *map, char **base, Error *error) {
    OWNED_STRING url = find_url(text);
    *map = (SourceMap){0};
    *base = NULL;
    if (!url) {
        return MAP_ABSENT;
    }
    const bool is_inline = strncmp(url, "data:", strlen("data:")) == 0;
    *base = is_inline ? memory_format("%s", script_path) : resolve(script_path, url);
    struct stat status = {0};
    if (!is_inline && ((*base)[0] != '/' || !root_find_file(root, *base, &status))) {
        return MAP_ABSENT;
    }
    if (script_time && clock_nanoseconds(status.st_mtim) > script_time &&
        has_changed(root, script_path, script_time)) {
        error_format(error, "it has been built again since the script was loaded");
        return MAP_UNREADABLE;
    }
    Bytes json = {0};
    const bool is_read = (is_inline ? decode_inline(url, &json, error)
                                    : root_read_file(root, *base, LARGEST_MAP, &json, error)) &&
                         map_json_parse(map, (Span){json.items, json.items + json.count}, error);
    ARRAY_FREE(&json);
    return is_read ? MAP_FOUND : MAP_UNREADABLE;
}

char *map_urls_source(const SourceMap *map, const char *base, size_t index) {
    return resolve(base, map->sources.items[index] ? map->sources.items[index] : "");
}
