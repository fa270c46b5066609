#include "loads.h"

#include <errno.h>
#include <seam/allocator.h>
#include <stdlib.h>

#include "chunk_texts.h"
#include "kit/hooks.h"

enum { LARGEST_TEXT = 1 << 20, MOST_KEPT = 8 << 20 };

/* Before Lua 5.2 these have no `mode`, and so ignore it. */
typedef const char *Reader(void *state, void *context, size_t *size);
typedef int Load(void *state, Reader *read, void *context, const char *name, const char *mode);
typedef int LoadBuffer(void *state, const char *text, size_t size, const char *name,
                       const char *mode);

static Load *own_load;
static LoadBuffer *own_load_buffer;
static LoadBuffer *own_load_buffer_with_mode;

static ChunkText table[CHUNK_TEXT_COUNT];
static size_t kept_size;

uintptr_t lua_loads_table(void) {
    return (uintptr_t)table;
}

static void add_text(uint64_t name, Text text) {
    const uint64_t key = chunk_text_key(&own_memory, text);
    for (size_t i = 0; i < CHUNK_TEXT_PROBES; i++) {
        ChunkText *entry = &table[(name / 2 + i) % CHUNK_TEXT_COUNT];
        uint64_t found = 0;
        if (__atomic_compare_exchange_n(&entry->name, &found, name, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
            entry->text = key;
            if (__atomic_add_fetch(&kept_size, text.length, __ATOMIC_RELAXED) <= MOST_KEPT) {
                entry->source = seam_source_define((const char *)text.start, text.length);
            }
            return;
        }
        if (found == name) {
            entry->source = entry->text && entry->text != key ? SEAM_NO_SOURCE : entry->source;
            return;
        }
    }
}

/* A name that starts with "=" is a title. Any other may be a path. */
static bool is_no_file(const char *name) {
    return name && (name[0] == '=' || seam_file_size(name + (name[0] == '@')) < 0);
}

/* A file that was compiled into the host, as neovim's are. With its text it would seem the user's.
 */
static bool is_built_in(const char *name, const char *text) {
    return name[0] != '=' && strchr(name, '/') &&
           seam_module_find(text, &(SeamModule){.size = sizeof(SeamModule)});
}

static void note_text(const char *name, const char *text, size_t size) {
    if (text != name && size > 0 && size <= LARGEST_TEXT && text[0] != '\033' && is_no_file(name) &&
        !is_built_in(name, text)) {
        add_text(chunk_text_key(&own_memory, (Text){(uintptr_t)name, strlen(name)}),
                 (Text){(uintptr_t)text, size});
    }
}

static int load_buffer(void *state, const char *text, size_t size, const char *name,
                       const char *mode) {
    note_text(name, text, size);
    return own_load_buffer(state, text, size, name, mode);
}

static int load_buffer_with_mode(void *state, const char *text, size_t size, const char *name,
                                 const char *mode) {
    note_text(name, text, size);
    return own_load_buffer_with_mode(state, text, size, name, mode);
}

typedef struct Copy {
    Reader *read;
    void *context;
    char *text;
    size_t size; /* past LARGEST_TEXT once a piece is missing */
} Copy;

static const char *read_and_copy(void *state, void *context, size_t *size) {
    Copy *copy = context;
    const char *piece = copy->read(state, copy->context, size);
    if (!piece || *size == 0) {
        return piece;
    }
    const int saved_errno = errno;
    seam_allocator_enter(); /* this is not the program's memory */
    char *longer =
        copy->size + *size <= LARGEST_TEXT ? realloc(copy->text, copy->size + *size) : NULL;
    seam_allocator_leave(NULL, 0);
    if (longer) {
        memcpy(longer + copy->size, piece, *size);
        copy->text = longer;
    }
    copy->size = longer ? copy->size + *size : LARGEST_TEXT + 1;
    errno = saved_errno;
    return piece;
}

/* lua_load catches its reader's errors, so it always returns. */
static int load(void *state, Reader *read, void *context, const char *name, const char *mode) {
    if (!is_no_file(name)) {
        return own_load(state, read, context, name, mode);
    }
    Copy copy = {.read = read, .context = context};
    const int status = own_load(state, read_and_copy, &copy, name, mode);
    if (status == 0 && copy.text) {
        note_text(name, copy.text, copy.size);
    }
    free(copy.text);
    return status;
}

/* With two in the process, it is not known which of them a host will bind to. */
static bool find_only_lua(SeamModule *lua) {
    size_t count = 0;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        const SeamModule module = module_at(map->l_ld);
        if (module.start && seam_module_symbol(&module, "lua_load")) {
            *lua = module;
            count++;
        }
    }
    return count == 1;
}

static void redirect(const SeamModule *host) {
    void *unused; /* it may not be bound yet */
    seam_module_redirect(host, "lua_load", (void *)load, &unused);
    if (own_load_buffer) {
        seam_module_redirect(host, "luaL_loadbuffer", (void *)load_buffer, &unused);
    }
    if (own_load_buffer_with_mode) {
        seam_module_redirect(host, "luaL_loadbufferx", (void *)load_buffer_with_mode, &unused);
    }
}

/* A host is loaded before the Lua that it needs, or else later. */
void lua_loads_watch(const SeamModule *module) {
    const bool is_lua = seam_module_symbol(module, "lua_load") != NULL;
    SeamModule lua;
    if (!(is_lua || own_load) || !find_only_lua(&lua)) {
        return;
    }
    module_look_up(&lua, &own_load, "lua_load");
    module_look_up(&lua, &own_load_buffer, "luaL_loadbuffer");
    module_look_up(&lua, &own_load_buffer_with_mode, "luaL_loadbufferx");
    if (!is_lua) {
        redirect(module);
        return;
    }
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        const SeamModule host = module_at(map->l_ld);
        if (host.start && host.start != lua.start) {
            redirect(&host);
        }
    }
}
