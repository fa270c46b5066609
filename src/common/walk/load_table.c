#include "walk/load_table.h"

uint64_t load_hash(const char *path) {
    uint64_t hash = 0;
    while (path[0] == '.' && path[1] == '/') {
        path += 2;
    }
    for (; *path; path++) {
        hash = seam_key_add(hash, (uint8_t)*path);
    }
    return hash;
}

/* Ids rise with time. That ends the search of a table that the program has overwritten. */
static bool read_older(LoadTable table, uintptr_t address, Load *load) {
    const WireId newer = load->wire.id;
    return address && table.memory->read(table.memory, address, load, sizeof *load) &&
           load->wire.id < newer;
}

uintptr_t load_table_find(LoadTable table, uint64_t path, Load *load) {
    const uintptr_t bucket = table.buckets + path % LOAD_TABLE_BUCKETS * sizeof bucket;
    uintptr_t address = 0;
    if (!table.buckets || !table.memory->read(table.memory, bucket, &address, sizeof address)) {
        return 0;
    }
    for (load->wire.id = UINT32_MAX; read_older(table, address, load); address = load->next) {
        if (load->path == path) {
            return address;
        }
    }
    return 0;
}

static uintptr_t find_file(LoadTable table, const char *file, Load *load) {
    return file && file[0] != '/' ? load_table_find(table, load_hash(file), load) : 0;
}

bool load_table_is_ambiguous(LoadTable table, const char *file) {
    Load latest;
    return find_file(table, file, &latest) && (latest.earlier || latest.is_outdated);
}

typedef struct Listing {
    WireLoads *wire;
    uintptr_t *directories;
    uint64_t hashes[WIRE_MAX_LOADS]; /* of those */
    uint32_t least_depth;
} Listing;

/* Each directory is listed once, but a load that may still be running has a place kept for it. */
static void list_load(Listing *listing, uintptr_t address, Load load) {
    enum { KEPT_PLACES = 3 };
    WireLoads *wire = listing->wire;
    const bool may_be_running = load.wire.depth < listing->least_depth;
    bool is_listed = false;
    listing->least_depth = may_be_running ? load.wire.depth : listing->least_depth;
    for (size_t i = 0; i < wire->count; i++) {
        if (listing->hashes[i] == load.directory) {
            wire->loads[i].is_repeated = load.wire.is_repeated = is_listed = true;
        }
    }
    if (is_listed && !may_be_running) {
        return;
    }
    if (wire->count >= WIRE_MAX_LOADS - (may_be_running ? 0 : KEPT_PLACES)) {
        wire->is_partial = true;
        return;
    }
    listing->hashes[wire->count] = load.directory;
    listing->directories[wire->count] = address + sizeof load;
    wire->loads[wire->count++] = load.wire;
}

bool load_table_list(LoadTable table, const SeamFunctionInfo *info, WireLoads *loads,
                     uintptr_t directories[WIRE_MAX_LOADS]) {
    Listing listing = {loads, directories, .least_depth = UINT32_MAX};
    Load load;
    uintptr_t address = info->source ? 0 : find_file(table, info->file, &load);
    if (!address) {
        return false;
    }
    loads->object = info->object;
    loads->is_partial = load.is_outdated;
    for (bool has_more = !load.is_outdated; has_more;) {
        list_load(&listing, address, load);
        address = load.earlier;
        has_more =
            !(loads->is_partial && listing.least_depth == 0) && read_older(table, address, &load);
    }
    return true;
}
