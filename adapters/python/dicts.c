#include "dicts.h"

#include "kit/cache.h"

/* The start of a PyDictKeysObject. Its hash table follows, and then its entries. */
typedef struct DictKeys {
    int64_t references;
    uint8_t size_bits;
    uint8_t table_bits; /* of the hash table's size in bytes */
    uint8_t kind;
    uint32_t version;
    int64_t usable;
    uint64_t count;
} DictKeys;

/* The same in 3.10, where every entry has a hash, and the table's items are as short as will do. */
typedef struct SizedDictKeys {
    int64_t references;
    uint64_t size;
    uintptr_t lookup;
    int64_t usable;
    uint64_t count;
} SizedDictKeys;

enum { DICT_KEYS = 32, DICT_VALUES = 40 };

/* An entry is a key and a value. With keys of this kind, a hash comes before those. */
enum { KEYS_OF_ANY_TYPE = 0 };

/* A type's flags, and where an instance with the first has its dict. */
enum { HAS_MANAGED_DICT = 1 << 4, HAS_INLINE_VALUES = 1 << 2, IS_DICT = 1 << 29 };
enum { INSTANCE_DICT = -24, FREE_THREADED_DICT = -8, INSTANCE_VALUES = -32 /* in 3.11 */ };

/* They end a search through memory that has been freed. */
enum { MAX_ENTRIES = 1 << 16, MAX_TABLE_BITS = 24 };

/* A search of so many entries costs less than a sample does. */
enum { SMALL_DICT = 128 };

enum { WORD = sizeof(uintptr_t) };

typedef struct Entries {
    uintptr_t first_key;
    size_t stride;
    size_t count;
    uintptr_t values; /* if the keys are shared, and each owner has an array of values */
} Entries;

/* What is sought: a string, or else a hash. */
typedef struct Wanted {
    const char *name;
    uintptr_t hash;
} Wanted;

static Entries read_sized_entries(const Vm *vm, uintptr_t address, uintptr_t values) {
    SizedDictKeys keys;
    if (!is_object_address(address) || !READ(vm->memory, address, &keys) ||
        keys.count > MAX_ENTRIES) {
        return (Entries){0};
    }
    const size_t item_size = keys.size <= UINT8_MAX ? 1 : keys.size <= UINT16_MAX ? 2 : 4;
    return (Entries){address + sizeof keys + keys.size * item_size + WORD, 3 * WORD, keys.count,
                     values};
}

static Entries read_entries(const Vm *vm, uintptr_t address, uintptr_t values) {
    DictKeys keys;
    if (vm->python->layout.minor == 10) {
        return read_sized_entries(vm, address, values);
    }
    if (!is_object_address(address) || !READ(vm->memory, address, &keys) ||
        keys.count > MAX_ENTRIES || keys.table_bits > MAX_TABLE_BITS) {
        return (Entries){0};
    }
    const size_t hash_size = keys.kind == KEYS_OF_ANY_TYPE ? WORD : 0;
    return (Entries){.first_key =
                         address + sizeof keys + ((size_t)1 << keys.table_bits) + hash_size,
                     .stride = hash_size + 2 * WORD,
                     .count = keys.count,
                     .values = values ? values + vm->python->layout.values_items : 0};
}

static bool has_flag(const Vm *vm, uintptr_t object, uintptr_t flag) {
    const uintptr_t type = field_of(vm, object, OBJECT_TYPE);
    return field_of(vm, type, TYPE_FLAGS) & flag;
}

static Entries entries_of_dict(const Vm *vm, uintptr_t dict) {
    return has_flag(vm, dict, IS_DICT)
               ? read_entries(vm, field_of(vm, dict, DICT_KEYS), field_of(vm, dict, DICT_VALUES))
               : (Entries){0};
}

/* A deleted entry has no key. */
static bool is_wanted(const Vm *vm, const Entries *entries, size_t index, Wanted wanted) {
    const uintptr_t slot = entries->first_key + index * entries->stride;
    const uintptr_t key = word_at(vm, slot);
    return key && (wanted.name ? python_str_equals(vm, key, wanted.name)
                               : word_at(vm, slot - WORD) == wanted.hash);
}

/* The entry's index plus one. An entry seldom moves, so its last place is tried first. */
static size_t find_place(const Vm *vm, const Entries *entries, Wanted wanted) {
    const uint64_t key =
        key_add_string(KEY(entries->first_key, wanted.hash), wanted.name ? wanted.name : "");
    const size_t last = seam_recall(key);
    if (last && last <= entries->count && is_wanted(vm, entries, last - 1, wanted)) {
        return last;
    }
    /* A new name makes a new entry. A small dict may be rebuilt in place, with the same count. */
    const uint64_t key_of_absence = seam_key_add(key, entries->count);
    if (entries->count > SMALL_DICT && wanted.name && seam_recall(key_of_absence)) {
        return 0;
    }
    for (size_t index = 0; index < entries->count; index++) {
        if (is_wanted(vm, entries, index, wanted)) {
            seam_remember(key, index + 1);
            return index + 1;
        }
    }
    seam_remember(key_of_absence, true);
    return 0;
}

static uintptr_t find_value(const Vm *vm, Entries entries, Wanted wanted) {
    const size_t place = find_place(vm, &entries, wanted);
    if (!place) {
        return 0;
    }
    return word_at(vm, entries.values ? entries.values + (place - 1) * WORD
                                      : entries.first_key + (place - 1) * entries.stride + WORD);
}

uintptr_t python_dict_find(const Vm *vm, uintptr_t dict, const char *name) {
    return find_value(vm, entries_of_dict(vm, dict), (Wanted){.name = name});
}

uintptr_t python_dict_find_number(const Vm *vm, uintptr_t dict, uintptr_t number) {
    const Entries entries = entries_of_dict(vm, dict);
    return entries.stride == 3 * WORD ? find_value(vm, entries, (Wanted){.hash = number}) : 0;
}

/* Until an instance needs a dict, it has only values, whose keys are in its class. */
static uintptr_t find_bare_values(const Vm *vm, uintptr_t object, uintptr_t type, uintptr_t dict) {
    switch (vm->python->layout.minor) {
    case 11:
        return word_at(vm, object + INSTANCE_VALUES);
    case 12:
        return dict & 1 ? dict + 1 : 0;
    default:
        return !dict && has_flag(vm, object, HAS_INLINE_VALUES)
                   ? object + field_of(vm, type, TYPE_BASIC_SIZE)
                   : 0;
    }
}

uintptr_t python_attribute_find(const Vm *vm, uintptr_t object, const char *name) {
    const uintptr_t type = field_of(vm, object, OBJECT_TYPE);
    if (!has_flag(vm, object, HAS_MANAGED_DICT)) {
        const intptr_t offset = (intptr_t)field_of(vm, type, TYPE_DICT_OFFSET);
        return offset > 0 ? python_dict_find(vm, word_at(vm, object + offset), name) : 0;
    }
    const uintptr_t dict = word_at(
        vm, object + (vm->python->layout.header_growth ? FREE_THREADED_DICT : INSTANCE_DICT));
    const uintptr_t values = find_bare_values(vm, object, type, dict);
    const uintptr_t keys = word_at(vm, type + vm->python->layout.type_keys);
    return values ? find_value(vm, read_entries(vm, keys, values), (Wanted){.name = name})
                  : python_dict_find(vm, dict, name);
}

uintptr_t python_global_find(const Vm *vm, uintptr_t interpreter, const char *module,
                             const char *name) {
    const uintptr_t modules = word_at(vm, interpreter + vm->python->layout.interpreter_modules);
    return python_dict_find(vm, field_of(vm, python_dict_find(vm, modules, module), MODULE_DICT),
                            name);
}
