#include "record/modules.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <seam/adapter.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "record/channel.h"
#include "record/link_maps.h"
#include "record/signals.h"
#include "walk/headers.h"

enum { MAX_PERMANENT = 1024 }; /* any beyond are only slower to unwind */

static size_t permanent_count;
static bool is_own_module;
static uintptr_t vdso_start;
static uintptr_t program_start;
static LARGE const struct link_map *permanent[MAX_PERMANENT];
static LARGE char program_path[PATH_MAX];

void modules_start(void) {
    for (const struct link_map *map = _r_debug.r_map; map && permanent_count < MAX_PERMANENT;
         map = map->l_next) {
        permanent[permanent_count++] = map;
    }
    vdso_start = getauxval(AT_SYSINFO_EHDR);
    program_start = getauxval(AT_PHDR) - sizeof(ElfW(Ehdr));
    /* With no interpreter, the program was an argument of ld.so, which /proc would name. */
    if (getauxval(AT_BASE) == 0 || SYSCALL(readlinkat, AT_FDCWD, (long)"/proc/self/exe",
                                           (long)program_path, PATH_MAX - 1) < 0) {
        const char *path = (const char *)getauxval(AT_EXECFN);
        memcpy(program_path, path, strnlen(path, PATH_MAX - 1));
    }
}

void modules_claim_own(void) {
    is_own_module = true;
}

static bool is_permanent(const struct link_map *map) {
    for (size_t i = 0; i < permanent_count; i++) {
        if (permanent[i] == map) {
            return true;
        }
    }
    return false;
}

bool modules_is_permanent(const void *address) {
    LoadedModule found;
    return link_maps_find(NULL, (uintptr_t)address, &found) && is_permanent(found.map);
}

const char *modules_program_path(void) {
    return program_path;
}

uintptr_t modules_program_start(void) {
    return program_start;
}

static void read_file_status(const char *path, WireModule *module) {
    struct stat status = {0};
    SYSCALL(newfstatat, AT_FDCWD, (long)path, (long)&status, 0);
    module->file_size = status.st_size;
    module->modified = status.st_mtim.tv_sec * NANOSECONDS_PER_SECOND + status.st_mtim.tv_nsec;
}

/* Tells a module from any other that has been at its address. Zero if it was just unloaded. */
static uint64_t make_key(const SeamMemory *memory, const char *path, const WireModule *module) {
    uint64_t words[sizeof *module / sizeof(uint64_t)];
    uint64_t key = 0;
    memcpy(words, module, sizeof words);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        key = seam_key_add(key, words[i]);
    }
    for (char letter = 1; letter; key = seam_key_add(key, (uint8_t)letter)) {
        if (!memory->read(memory, (uintptr_t)path++, &letter, 1)) {
            return 0;
        }
    }
    return key;
}

/* Fills in all that memory can tell. Returns the path, or NULL if the module was just unloaded. */
static const char *read_module(const SeamMemory *memory, const LoadedModule *found,
                               WireModule *module) {
    const uintptr_t start = found->start;
    const uintptr_t end = found->end;
    struct link_map map;
    char first_letter = 0;
    if (!memory->read(memory, (uintptr_t)found->map, &map, sizeof map) ||
        !memory->read(memory, (uintptr_t)map.l_name, &first_letter, 1)) {
        return NULL;
    }
    memset(module, 0, sizeof *module); /* the padding is part of the key */
    module->is_vdso = start == vdso_start;
    module->is_program = first_letter == 0;
    module->is_recorder = is_own_module && (uintptr_t)permanent - start < end - start;
    /* Where a program's segments lie far apart, `start` is that of the one segment. */
    headers_read(memory, first_letter ? start : program_start, module, &(UnwindModule){0});
    module->bias = map.l_addr;
    return first_letter ? map.l_name : program_path;
}

static WireId send_once(const SeamMemory *memory, const char *path, WireModule *module) {
    if (module->build_id_size == 0) {
        read_file_status(path, module);
    }
    const uint64_t key = make_key(memory, path, module);
    WireId id = key ? seam_recall(key) : 0;
    if (key && !id) {
        module->id = channel_new_id();
        module->pid = sys_pid();
        const char *strings[] = {host_working_directory, path};
        id = channel_send(WIRE_MODULE, module, sizeof *module, strings, 2) ? module->id : 0;
        seam_remember(key, id);
    }
    return id;
}

/*
 * Without a build id, only a `stat` tells a module from an earlier build of it. Samples are spared
 * that if the module reported its loading, because its next build will do so too.
 */
static WireId identify(const SeamMemory *memory, const LoadedModule *found, bool was_just_loaded) {
    WireModule module;
    const char *path = read_module(memory, found, &module);
    const uint64_t key = path ? make_key(memory, path, &module) : 0;
    WireId id = key && !was_just_loaded ? seam_recall(key) : 0;
    if (key && !id) {
        id = send_once(memory, path, &module);
        if (was_just_loaded && module.build_id_size == 0) {
            seam_remember(key, id);
        }
    }
    return id;
}

static uint64_t key_of_permanent(const LoadedModule *found) {
    return seam_key_add(seam_key_add(0, (uintptr_t)permanent), (uintptr_t)found->map);
}

/* One that cannot be unloaded is read only once. */
static WireId find_id(const SeamMemory *memory, const LoadedModule *found) {
    if (!is_permanent(found->map)) {
        return identify(memory, found, false);
    }
    WireId id = seam_recall(key_of_permanent(found));
    if (!id) {
        id = identify(memory, found, false);
        seam_remember(key_of_permanent(found), id);
    }
    return id;
}

bool modules_find(const SeamMemory *memory, uintptr_t address, UnwindModule *module) {
    LoadedModule found;
    if (!link_maps_find(memory, address, &found)) {
        return false;
    }
    *module = (UnwindModule){.start = found.start,
                             .end = found.end,
                             .eh_frame_hdr = found.eh_frame_hdr,
                             .id = find_id(memory, &found),
                             .is_unloadable = !is_permanent(found.map)};
    return true;
}

WireNativeFrame modules_locate_function(uintptr_t address) {
    LoadedModule found;
    if (!address || !link_maps_find(NULL, address, &found)) {
        return (WireNativeFrame){.pc = address};
    }
    /* A walker may ask for each frame, and choosing a reader takes three system calls. */
    const WireId known = seam_recall(key_of_permanent(&found));
    return (WireNativeFrame){.pc = address,
                             .module = known ? known : find_id(signals_current_memory(), &found)};
}

void modules_note_load(const void *address) {
    LoadedModule found;
    if (link_maps_find(NULL, (uintptr_t)address, &found)) {
        identify(signals_current_memory(), &found, true);
    }
}

bool seam_module_find(const void *address, SeamModule *module) {
    LoadedModule found;
    if (!link_maps_find(NULL, (uintptr_t)address, &found)) {
        return false;
    }
    module->path = found.map->l_name;
    module->start = found.start;
    module->end = found.end;
    module->memory = NULL;
    return true;
}
