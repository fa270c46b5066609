/* A hash table from a pair of words to a pointer, and a growable array. */
#ifndef SEAM_S7_TABLE_H
#define SEAM_S7_TABLE_H

enum { FIRST_CAPACITY = 64 };

typedef struct Entry {
    uintptr_t first;
    uintptr_t second;
    void *value; /* NULL in an empty entry */
} Entry;

typedef struct Table {
    Entry *entries;
    size_t count;
    size_t capacity; /* a power of two, and at least twice the count */
} Table;

/* The key's entry, or the empty one where it belongs. */
static inline Entry *table_find(const Table *table, uintptr_t first, uintptr_t second) {
    for (size_t index = seam_key_add(seam_key_add(0, first), second);; index++) {
        Entry *entry = &table->entries[index & (table->capacity - 1)];
        if (entry->value == NULL || (entry->first == first && entry->second == second)) {
            return entry;
        }
    }
}

/* Makes room for one more entry. Earlier results of table_find are then stale. */
static bool table_reserve(Table *table) {
    if (2 * (table->count + 1) <= table->capacity) {
        return true;
    }
    Table larger = {NULL, table->count, table->capacity ? 2 * table->capacity : FIRST_CAPACITY};
    larger.entries = calloc(larger.capacity, sizeof(Entry));
    if (larger.entries == NULL) {
        return false;
    }
    for (size_t index = 0; index < table->capacity; index++) {
        const Entry *entry = &table->entries[index];
        if (entry->value != NULL) {
            *table_find(&larger, entry->first, entry->second) = *entry;
        }
    }
    free(table->entries);
    *table = larger;
    return true;
}

/* Needs a table_reserve first. */
static void table_add(Table *table, uintptr_t first, uintptr_t second, void *value) {
    *table_find(table, first, second) = (Entry){first, second, value};
    table->count++;
}

/* Puts every entry back in turn, from a gap on, so that none is left beyond a new gap. */
static void table_filter(Table *table, bool (*is_kept)(void *value)) {
    size_t gap = 0;
    while (table->entries[gap].value != NULL) {
        gap++;
    }
    for (size_t step = 1; step < table->capacity; step++) {
        Entry *place = &table->entries[(gap + step) & (table->capacity - 1)];
        const Entry entry = *place;
        if (entry.value != NULL) {
            place->value = NULL;
            table->count--;
            if (is_kept(entry.value)) {
                table_add(table, entry.first, entry.second, entry.value);
            }
        }
    }
}

/* Returns the array with twice the room, or NULL and leaves it as it was. */
static void *array_grown(void *items, size_t *capacity, size_t item_size) {
    const size_t larger = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    void *moved = realloc(items, larger * item_size);
    if (moved != NULL) {
        *capacity = larger;
    }
    return moved;
}

#endif
