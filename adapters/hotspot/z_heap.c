/* See zBarrier.inline.hpp and zForwarding.inline.hpp. The older collector's names start with X. */
#include "z_heap.h"

enum { YOUNG, OLD };

/* A generational reference has one of these bits set, and its address above that. */
enum { FIRST_REMAPPED_BIT = 12, REMAPPED_MASK = 15 };

enum { GRANULE_BITS = 21, MOST_PROBES = 1024 };

/* An entry of a forwarding has a bit that says it is in use, and then these two. */
enum { TO_OFFSET_SHIFT = 1, FROM_INDEX_SHIFT = 46 };

/* A forwarding table is a length and then this pointer to an array, by granule. */
enum { TABLE_ARRAY = 1 };

/* The VM does not export a ZGeneration, which has these fields in a row. */
typedef struct GenerationFields {
    uint8_t id;
    uintptr_t page_allocator;
    uintptr_t page_table;
    uintptr_t forwarding_table[TABLE_ARRAY + 1];
} GenerationFields;

static uintptr_t field_at(const JvmTables *tables, uintptr_t object, const char *owner,
                          const char *name) {
    return object + hotspot_tables_field(tables, owner, name).offset;
}

static void find_generations(const Vm *vm, const JvmTables *tables, uintptr_t heap, JvmZHeap *z) {
    const uintptr_t allocator = field_at(tables, heap, "ZHeap", "_page_allocator");
    const uintptr_t table = field_at(tables, heap, "ZHeap", "_page_table");
    const size_t size = hotspot_tables_size(tables, "ZHeap");
    GenerationFields fields;
    for (size_t at = 0; at < size && READ(vm->memory, heap + at, &fields); at += JVM_WORD) {
        if (fields.id <= OLD && fields.page_allocator == allocator && fields.page_table == table) {
            z->forwardings[fields.id] = fields.forwarding_table[TABLE_ARRAY];
        }
    }
}

/* The address of one of the collector's variables, from its table of those. */
static uintptr_t find_global(const Vm *vm, const JvmTables *tables, const char *owner,
                             const char *name) {
    const uintptr_t globals =
        hotspot_get(vm, 0, hotspot_tables_field(tables, owner, "_instance_p"));
    return hotspot_get(vm, globals, hotspot_tables_field(tables, owner, name));
}

void hotspot_z_find_tables(const Vm *vm, const JvmTables *tables, JvmZHeap *z) {
    const uintptr_t heap =
        hotspot_get(vm, 0, hotspot_tables_field(tables, "Universe", "_collectedHeap"));
    const char *const type = z->is_generational ? "ZForwarding" : "XForwarding";
    const char *const globals =
        z->is_generational ? "ZGlobalsForVMStructs" : "XGlobalsForVMStructs";
    z->forwarding.size = hotspot_tables_size(tables, type);
    z->forwarding.start = (JvmField){field_at(tables, 0, type, "_virtual"), JVM_WORD};
    z->forwarding.length = (JvmField){field_at(tables, 0, type, "_entries"), JVM_WORD};
    z->forwarding.alignment = hotspot_tables_field(tables, type, "_object_alignment_shift");
    z->offset_mask = hotspot_word(
        vm,
        find_global(vm, tables, globals,
                    z->is_generational ? "_ZAddressOffsetMask" : "_XAddressOffsetMask"),
        0);
    z->color_mask_at = find_global(
        vm, tables, globals, z->is_generational ? "_ZPointerLoadGoodMask" : "_XAddressWeakBadMask");
    if (!z->forwarding.size || !z->forwarding.alignment.size || !z->offset_mask ||
        !z->color_mask_at) {
        return;
    }
    if (z->is_generational) {
        find_generations(vm, tables, field_at(tables, heap, "ZCollectedHeap", "_heap"), z);
    } else {
        const uintptr_t inner = field_at(tables, heap, "XCollectedHeap", "_heap");
        z->forwardings[YOUNG] =
            hotspot_word(vm, field_at(tables, inner, "XHeap", "_forwarding_table"), TABLE_ARRAY);
    }
}

/* Thomas Wang's, as the collector has it. */
static uint32_t hash(uint32_t key) {
    key = (key << 15) - key - 1;
    key ^= key >> 12;
    key *= 5;
    key ^= key >> 4;
    key *= 2057;
    return key ^ key >> 16;
}

/* Zero unless that generation's last collection has moved the object. */
static uintptr_t find_moved(const Vm *vm, unsigned generation, uintptr_t address) {
    const JvmZHeap *z = &layout_of(vm)->heap.z;
    const uintptr_t offset = address & z->offset_mask;
    const uintptr_t table = z->forwardings[generation];
    const uintptr_t page = table ? hotspot_word(vm, table, (intptr_t)(offset >> GRANULE_BITS)) : 0;
    if (!page) {
        return 0;
    }
    const uintptr_t index = (offset - hotspot_get(vm, page, z->forwarding.start)) >>
                            hotspot_get(vm, page, z->forwarding.alignment) % GRANULE_BITS;
    const size_t last = hotspot_get(vm, page, z->forwarding.length) - 1;
    uint64_t entry = 1;
    for (uint32_t i = 0; entry && i < MOST_PROBES; i++) {
        entry = hotspot_word(vm, page + z->forwarding.size, (intptr_t)((hash(index) + i) & last));
        if (entry && entry >> FROM_INDEX_SHIFT == index) {
            return address - offset + (entry >> TO_OFFSET_SHIFT & z->offset_mask);
        }
    }
    return 0;
}

/* Each bit of the result flips when a generation starts to move objects: first the young one's. */
static unsigned remapped_state(uintptr_t color) {
    return __builtin_ctz((color >> FIRST_REMAPPED_BIT & REMAPPED_MASK) | (REMAPPED_MASK + 1));
}

uintptr_t hotspot_z_object(const Vm *vm, uintptr_t reference) {
    const JvmZHeap *z = &layout_of(vm)->heap.z;
    const uintptr_t mask = z->color_mask_at ? hotspot_word(vm, z->color_mask_at, 0) : 0;
    uintptr_t address = reference;
    unsigned stale_generations = (reference & mask) != 0;
    if (z->is_generational) {
        address = reference >> (FIRST_REMAPPED_BIT + 1 + remapped_state(reference));
        stale_generations = remapped_state(reference) ^ remapped_state(mask);
    }
    uintptr_t moved = 0;
    for (unsigned generation = YOUNG; address && !moved && generation <= OLD; generation++) {
        moved = stale_generations >> generation & 1 ? find_moved(vm, generation, address) : 0;
    }
    return moved ? moved : address;
}
