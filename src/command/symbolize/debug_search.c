#include "symbolize/debug_search.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "symbolize/binary.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define BUILD_ID_ROOT DEBUG_ROOT "/.build-id/"

/* A file is known by the first of these that there is. */
typedef struct Identity {
    Span supplement_checksum;
    Span build_id;
    GElf_Word crc;
} Identity;

bool debug_search_has_dwarf(const ElfFile *file) {
    return elf_file_find_section(file, ".debug_info") ||
           elf_file_find_section(file, ".zdebug_info");
}

static char *beside(const char *path, const char *name) {
    OWNED_STRING directory = memory_format("%.*s", (int)(path_base(path) - path), path);
    return name[0] == '/' ? memory_format("%s", name) : memory_format("%s%s", directory, name);
}

char *debug_search_beside(const char *path, const char *name) {
    OWNED_STRING real = realpath(path, NULL);
    return beside(real ? real : path, name);
}

/* The section has a version and a flag, a file's name, and a checksum after its length. */
static Span read_debug_sup(const ElfFile *file, Span *name) {
    enum { NAME_OFFSET = 3 };
    Span rest = elf_file_section(file, ".debug_sup");
    rest.start += span_size(rest) > NAME_OFFSET ? NAME_OFFSET : span_size(rest);
    *name = span_take_until(&rest, '\0');
    return rest;
}

static bool has_identity(const ElfFile *file, const Identity *identity) {
    Span name;
    if (!span_is_empty(identity->supplement_checksum)) {
        return span_same(read_debug_sup(file, &name), identity->supplement_checksum);
    }
    return span_is_empty(identity->build_id)
               ? crc32_z(0, (const Bytef *)file->bytes, file->size) == identity->crc
               : span_same(elf_file_build_id(file), identity->build_id);
}

/* Takes over `path`. A debug link may have the binary's own name, and so lead back to it. */
static void try_path(DebugSearch *search, const Identity *identity, char *path) {
    const bool is_immutable = span_starts_with(span_of(path), BUILD_ID_ROOT);
    if (!search->file.elf &&
        (is_immutable ? elf_file_open_immutable : elf_file_open)(&search->file, path)) {
        const bool has_contents = debug_search_has_dwarf(&search->file) ||
                                  elf_file_find_section(&search->file, ".symtab") ||
                                  elf_file_find_section(&search->file, ".debug_str");
        if (has_contents && has_identity(&search->file, identity)) {
            search->path = path;
            return;
        }
        search->has_seen_stale |= debug_search_has_dwarf(&search->file);
        elf_file_close(&search->file);
    }
    free(path);
}

static void try_build_id(DebugSearch *search, const Identity *identity) {
    const Span id = identity->build_id;
    OWNED_STRING digits = build_id_format((const uint8_t *)id.start, span_size(id));
    if (digits[0]) {
        try_path(search, identity,
                 memory_format(BUILD_ID_ROOT "%.2s/%s.debug", digits, digits + 2));
    }
}

/* The client is optional, and needs much else, so it is loaded only here. */
static void try_server(DebugSearch *search, Span id) {
    const bool is_wanted = !search->file.elf && !span_is_empty(id) && getenv("DEBUGINFOD_URLS");
    void *library = is_wanted ? dlopen("libdebuginfod.so.1", RTLD_LAZY) : NULL;
    if (!library) {
        return;
    }
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const char *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    void *client = begin && find && end ? begin() : NULL;
    if (client) {
        elf_file_adopt(&search->file, find(client, id.start, (int)span_size(id), &search->path));
        end(client);
    }
}

/* In the places where GDB looks. */
static void try_link(DebugSearch *search, const Identity *identity, const char *path,
                     const char *link) {
    OWNED_STRING hidden = memory_format(".debug/%s", link);
    OWNED_STRING near = beside(path, link);
    try_path(search, identity, beside(path, hidden));
    try_path(search, identity, memory_format(DEBUG_ROOT "%s", near));
    if (!file_is_same(near, path)) {
        try_path(search, identity, memory_format("%s", near));
    }
}

DebugSearch debug_search_separate(const ElfFile *binary, const char *path) {
    DebugSearch search = {0};
    Identity identity = {.build_id = elf_file_build_id(binary)};
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &identity.crc);
    OWNED_STRING usual = memory_format("%s.debug", path_base(path));
    OWNED_STRING real = realpath(path, NULL);
    try_build_id(&search, &identity);
    if (link || !span_is_empty(identity.build_id)) {
        try_link(&search, &identity, path, link ? link : usual);
        if (real && strcmp(real, path) != 0) {
            try_link(&search, &identity, real, link ? link : usual);
        }
    }
    try_server(&search, identity.build_id);
    return search;
}

bool debug_search_supplement(const ElfFile *debug, const char *path, ElfFile *supplement) {
    Identity identity = {.build_id = elf_file_section(debug, ".gnu_debugaltlink")};
    Span name = span_take_until(&identity.build_id, '\0');
    if (span_is_empty(name)) {
        identity.supplement_checksum = read_debug_sup(debug, &name);
    }
    if (span_is_empty(name)) {
        return true;
    }
    DebugSearch search = {0};
    OWNED_STRING link = memory_format("%.*s", (int)span_size(name), name.start);
    try_path(&search, &identity, debug_search_beside(path, link));
    try_path(&search, &identity, debug_search_beside(path, path_base(link)));
    try_build_id(&search, &identity);
    try_server(&search, identity.build_id);
    free(search.path);
    *supplement = search.file;
    return supplement->elf != NULL;
}
