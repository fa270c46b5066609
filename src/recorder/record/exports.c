#include "record/exports.h"

#include <limits.h>
#include <seam/runtime.h>

#include "record/link_maps.h"

typedef struct GnuHash {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t filter_size; /* a power of two */
    uint32_t filter_shift;
    ElfW(Addr) filter[]; /* a Bloom filter. The buckets and the chains follow it. */
} GnuHash;

typedef struct Exports {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Versym) * versions;
    const GnuHash *gnu_hash;
    const uint32_t *sysv_hash;
} Exports;

static Exports find_exports(const struct link_map *map) {
    Exports exports = {0};
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* The dynamic linker has added the bias already, unless the section is read-only. */
        const uintptr_t value = entry->d_un.d_ptr;
        const void *table = (const void *)(value < map->l_addr ? value + map->l_addr : value);
        switch (entry->d_tag) {
        case DT_SYMTAB:
            exports.symbols = table;
            break;
        case DT_STRTAB:
            exports.names = table;
            break;
        case DT_VERSYM:
            exports.versions = table;
            break;
        case DT_GNU_HASH:
            exports.gnu_hash = table;
            break;
        case DT_HASH:
            exports.sysv_hash = table;
            break;
        default:
            break;
        }
    }
    return exports;
}

/* A sanitizer replaces strcmp, and calls our wrappers before its own replacements work. */
static bool are_equal(const char *left, const char *right) {
    while (*left && *left == *right) {
        left++;
        right++;
    }
    return *left == *right;
}

static bool defines(const Exports *exports, uint32_t index, const char *name) {
    enum { OLD_VERSION = 0x8000 };
    const ElfW(Sym) *symbol = &exports->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && are_equal(exports->names + symbol->st_name, name) &&
           !(exports->versions && exports->versions[index] & OLD_VERSION);
}

static uint32_t gnu_hash_of(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++) {
        hash = hash * 33 + (uint8_t)*name;
    }
    return hash;
}

/* Every process asks each module for names that it lacks, and the filter is the cheapest "no". */
static bool may_define(const GnuHash *table, uint32_t hash) {
    enum { BITS = CHAR_BIT * sizeof *table->filter };
    const ElfW(Addr) word = table->filter[hash / BITS & (table->filter_size - 1)];
    return word >> hash % BITS & word >> (hash >> table->filter_shift) % BITS & 1;
}

static uint32_t search_gnu_hash(const Exports *exports, const char *name) {
    const GnuHash *table = exports->gnu_hash;
    const uint32_t hash = gnu_hash_of(name);
    if (table->bucket_count == 0 || !may_define(table, hash)) {
        return 0;
    }
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_size);
    const uint32_t *chain = buckets + table->bucket_count;
    uint32_t index = buckets[hash % table->bucket_count];
    while (index && !defines(exports, index, name)) {
        index =
            chain[index - table->first_symbol] & 1 ? 0 : index + 1; /* the low bit ends a chain */
    }
    return index;
}

/* Such modules are rare, so this uses only the table's count of symbols. */
static uint32_t search_sysv_hash(const Exports *exports, const char *name) {
    for (uint32_t index = 1; index < exports->sysv_hash[1]; index++) {
        if (defines(exports, index, name)) {
            return index;
        }
    }
    return 0;
}

const ElfW(Sym) * exports_find(const struct link_map *map, const char *name) {
    const Exports exports = find_exports(map);
    if (!exports.symbols || !exports.names || !(exports.gnu_hash || exports.sysv_hash)) {
        return NULL;
    }
    const uint32_t index =
        exports.gnu_hash ? search_gnu_hash(&exports, name) : search_sysv_hash(&exports, name);
    return index ? &exports.symbols[index] : NULL;
}

void *seam_module_symbol(const SeamModule *module, const char *name) {
    LoadedModule found;
    const ElfW(Sym) *symbol =
        link_maps_find(NULL, module->start, &found) ? exports_find(found.map, name) : NULL;
    return symbol ? (void *)(found.map->l_addr + symbol->st_value) : NULL;
}
