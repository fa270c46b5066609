#include "code.h"

#include "kit/byte_stream.h"
#include "kit/cache.h"
#include "lines.h"
#include "numbers.h"

enum {
    MAX_PLACES = 1 << 17, /* of a method with more, the rest of the code has no lines */
    MAX_INLINING = 64,    /* C2 stops at 15 unless it is told to go on */
    MAP_COUNT = 8,        /* threads that can be loading code at one moment */
};

/* A scope is a method at a bytecode offset. It is known by where it is in the nmethod's stream. */
typedef struct Scope {
    uint32_t position;
    uint32_t caller; /* zero if it was not inlined */
    SeamCodePlace place;
} Scope;

/* Where an nmethod has its tables. */
typedef struct DebugInfo {
    JvmRange descriptions;
    uintptr_t scopes;
    uintptr_t metadata;
} DebugInfo;

/* Too large for a signal stack. Its pages cost nothing until they are used. */
typedef struct PlaceMap {
    atomic_bool is_taken;
    const Vm *vm;
    DebugInfo info;
    Scope recent[256]; /* neighbouring instructions share most of their callers */
    size_t count;
    SeamCodePlace places[MAX_PLACES];
} PlaceMap;

/* NULL if all are taken, or there is no memory. */
static PlaceMap *take_map(JvmProcess *process) {
    PlaceMap *none = NULL;
    if (!process->maps) {
        atomic_compare_exchange_strong(&process->maps, &none,
                                       seam_reserve(MAP_COUNT * sizeof(PlaceMap)));
    }
    PlaceMap *maps = process->maps;
    for (size_t i = 0; maps && i < MAP_COUNT; i++) {
        if (!atomic_exchange(&maps[i].is_taken, true)) {
            return &maps[i];
        }
    }
    return NULL;
}

static Scope decode_scope(const Vm *vm, const DebugInfo *info, uint32_t position) {
    ByteStream stream = stream_from(vm->memory, info->scopes + position);
    Scope scope = {.position = position,
                   .caller = hotspot_stream_unsigned(vm, &stream),
                   .place.offset = SEAM_NO_OFFSET};
    /* Both count from 1. Offset zero is the method's entry, before its first instruction. */
    const intptr_t index = hotspot_stream_unsigned(vm, &stream);
    const uint32_t offset = hotspot_stream_unsigned(vm, &stream);
    JvmMethod method;
    if (hotspot_method_read(vm, hotspot_word(vm, info->metadata, index - 1), &method)) {
        scope.place.function = hotspot_method_function(&method);
        scope.place.offset = offset ? offset - 1 : 0;
        scope.place.line = hotspot_line_at(&method, scope.place.offset);
    }
    return scope;
}

static const Scope *read_scope(PlaceMap *map, uint32_t position) {
    Scope *scope = &map->recent[position % COUNT(map->recent)];
    if (scope->position != position) {
        *scope = decode_scope(map->vm, &map->info, position);
    }
    return scope;
}

static void add_places(PlaceMap *map, uint32_t start, uint32_t innermost) {
    SeamCodePlace *places = map->places + map->count;
    size_t depth = 0;
    for (uint32_t position = innermost; position && depth < MAX_INLINING; depth++) {
        const Scope *scope = read_scope(map, position);
        places[depth] = scope->place;
        places[depth].start = start;
        position = scope->caller;
    }
    for (size_t i = 0; i < depth / 2; i++) {
        const SeamCodePlace inner = places[i];
        places[i] = places[depth - 1 - i];
        places[depth - 1 - i] = inner;
    }
    map->count += depth;
}

static uintptr_t find_metadata(const Vm *vm, const JvmBlob *blob) {
    if (layout_of(vm)->blob.mutable_data.size) {
        return hotspot_get(vm, blob->address, layout_of(vm)->blob.mutable_data) +
               hotspot_get(vm, blob->address, layout_of(vm)->blob.relocation_size);
    }
    return (layout_of(vm)->nmethod.immutable_data.size ? blob->code.end : blob->address) +
           hotspot_get(vm, blob->address, layout_of(vm)->nmethod.metadata);
}

static DebugInfo find_debug_info(const Vm *vm, const JvmBlob *blob) {
    const JvmLayout *layout = layout_of(vm);
    const uintptr_t apart = hotspot_get(vm, blob->address, layout->nmethod.immutable_data);
    const uintptr_t base = apart ? apart : blob->address;
    return (DebugInfo){{base + hotspot_get(vm, blob->address, layout->nmethod.descriptions),
                        base + hotspot_get(vm, blob->address, layout->nmethod.descriptions_end)},
                       apart + hotspot_get(vm, blob->address, layout->nmethod.scopes),
                       find_metadata(vm, blob)};
}

/*
 * Each of an nmethod's descriptions gives a scope for the code that ends at its offset. It takes
 * that offset too: a tick in a slow instruction arrives once the instruction is done.
 */
static void fill_map(PlaceMap *map, const Vm *vm, const JvmBlob *blob) {
    map->vm = vm;
    map->info = find_debug_info(vm, blob);
    map->count = 0;
    memset(map->recent, 0, sizeof map->recent);

    uint32_t start = 0;
    uint32_t last_scope = 0;
    for (uintptr_t at = map->info.descriptions.start;
         at < map->info.descriptions.end && map->count + MAX_INLINING < MAX_PLACES;
         at += layout_of(vm)->description.size) {
        const uint32_t scope = hotspot_get(vm, at, layout_of(vm)->description.scope);
        const uint32_t next = hotspot_get(vm, at, layout_of(vm)->description.pc);
        if (scope && next >= start && next < blob->code.end - blob->code.start) {
            add_places(map, start, scope == last_scope ? 0 : scope);
            start = next + 1;
            last_scope = scope;
        }
    }
    map->places[map->count++] = (SeamCodePlace){.start = start, .offset = SEAM_NO_OFFSET};
}

/* The scope of the call that returns to `offset`, or zero. Descriptions are in order. */
static uint32_t find_call_scope(const Vm *vm, const DebugInfo *info, int64_t offset) {
    const size_t size = layout_of(vm)->description.size;
    size_t low = 0;
    size_t high = (info->descriptions.end - info->descriptions.start) / size;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const uintptr_t at = info->descriptions.start + middle * size;
        const int64_t found = hotspot_get_signed(vm, at, layout_of(vm)->description.pc);
        if (found == offset) {
            return hotspot_get(vm, at, layout_of(vm)->description.scope);
        }
        low = found < offset ? middle + 1 : low;
        high = found < offset ? high : middle;
    }
    return 0;
}

void hotspot_code_push(const Vm *vm, SeamWalk *walk, size_t host, const JvmBlob *blob,
                       uintptr_t return_address) {
    const DebugInfo info = find_debug_info(vm, blob);
    uint32_t position = find_call_scope(vm, &info, (int64_t)(return_address - blob->code.start));
    for (size_t depth = 0; position && depth < MAX_INLINING; depth++) {
        const Scope scope = decode_scope(vm, &info, position);
        seam_walk_push(walk, host, scope.place.function, scope.place.line, scope.place.offset);
        position = scope.caller;
    }
}

static const char *name_tier(uint64_t level) {
    enum { LAST_C1_LEVEL = 3 };
    return level == 0 ? "native wrapper" : level <= LAST_C1_LEVEL ? "C1" : "C2";
}

/* Returns false if it is to be loaded again, since something was left out. */
static bool load_method(const Vm *vm, const JvmBlob *blob, SeamCodeInfo info) {
    JvmMethod method;
    if (hotspot_method_read(vm, hotspot_get(vm, blob->address, layout_of(vm)->nmethod.method),
                            &method)) {
        info.function = hotspot_method_function(&method);
    }
    info.flags |= SEAM_CODE_CACHED;
    info.tier = name_tier(hotspot_get(vm, blob->address, layout_of(vm)->nmethod.level));
    PlaceMap *map = take_map(vm->process);
    if (map) {
        fill_map(map, vm, blob);
        info.places = map->places;
        info.place_count = map->count;
    }
    const bool is_loaded = seam_code_load(&info);
    if (map) {
        map->is_taken = false;
    }
    return is_loaded && (map || !vm->process->maps) && info.function;
}

static bool load_stub(const Vm *vm, const JvmBlob *blob, SeamCodeInfo info) {
    enum { LONGEST_NAME = 96 };
    char name[LONGEST_NAME];
    read_string(vm->memory, blob->name, name, sizeof name);
    const bool is_interpreter = hotspot_range_has(blob->code, layout_of(vm)->interpreter.start);
    info.name = name;
    info.tier = is_interpreter ? "interpreter" : "stub";
    info.flags |= is_interpreter ? SEAM_CODE_INTERPRETS : 0;
    return (vm->process->are_stub_groups_left && hotspot_code_is_stub_group(vm, blob)) ||
           seam_code_load(&info);
}

void hotspot_code_notice(const Vm *vm, const JvmBlob *blob) {
    const uint64_t identity =
        blob->is_method ? hotspot_get(vm, blob->address, layout_of(vm)->nmethod.compile_id)
                        : blob->name;
    const uint64_t key = KEY(blob->code.start, identity);

    const SeamCodeInfo info = {.size = sizeof info,
                               .start = blob->code.start,
                               .length = blob->code.end - blob->code.start,
                               .flags = SEAM_CODE_LATE};
    CACHED(key, blob->is_method ? load_method(vm, blob, info) : load_stub(vm, blob, info));
}

bool hotspot_code_is_stub_group(const Vm *vm, const JvmBlob *blob) {
    return hotspot_blob_name_starts(vm, blob, "StubRoutines");
}
