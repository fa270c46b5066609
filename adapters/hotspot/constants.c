#include "constants.h"

#include <string.h>

#include "kit/byte_stream.h"

enum { SURROGATE_LEAD = 0xed };

/* A class file has a letter past U+FFFF as two surrogates of three bytes each. */
static void join_surrogates(StringBuffer *text) {
    enum { PAIR_SIZE = 6 };
    if (text->length < PAIR_SIZE) {
        return;
    }
    const uint8_t *pair = (const uint8_t *)text->letters + text->length - PAIR_SIZE;
    if (pair[0] != SURROGATE_LEAD || pair[1] >> 4 != 0xa || pair[3] != SURROGATE_LEAD ||
        pair[4] >> 4 != 0xb) {
        return;
    }
    const uint32_t letter = 0x10000 + ((pair[1] & 0xfU) << 16 | (pair[2] & 0x3fU) << 10 |
                                       (pair[4] & 0xfU) << 6 | (pair[5] & 0x3fU));
    text->length -= PAIR_SIZE;
    buffer_add_letter(text, (char)(0xf0 | letter >> 18));
    for (int shift = 12; shift >= 0; shift -= 6) {
        buffer_add_letter(text, (char)(0x80 | (letter >> shift & 0x3f)));
    }
}

static void add_joining_surrogates(StringBuffer *text, ByteStream letters) {
    while (letters.at < letters.end && text->length + 1 < sizeof text->letters) {
        buffer_add_letter(text, (char)stream_byte(&letters));
        join_surrogates(text);
    }
}

/* A listing names a class or a member in every other instruction, so the usual one is one copy. */
void hotspot_add_symbol(StringBuffer *text, const Vm *vm, uintptr_t symbol) {
    const Text letters = {symbol + layout_of(vm)->symbol.text.offset,
                          symbol ? hotspot_get(vm, symbol, layout_of(vm)->symbol.length) : 0};
    char *const end = text->letters + text->length;
    text_copy(vm->memory, letters, end, sizeof text->letters - text->length);
    if (strrchr(end, SURROGATE_LEAD)) {
        add_joining_surrogates(text, stream_of(vm->memory, letters));
    } else {
        text->length += strlen(end);
    }
}

/*
 * The JDK ends the names of the classes that it makes, and of their packages, with an address or a
 * serial number, and no two runs need share that. `marker` comes before it, and `kept` of its
 * letters stay.
 */
static const struct {
    const char *marker;
    size_t kept;
    const char *digits;
} run_numbers[] = {
#define SERIAL(marker) \
    { marker, sizeof(marker) - 1, "0123456789" }
    {"+0x", 0, "0123456789abcdef"},     /* a hidden class */
    {"_0x0000", 0, "0123456789abcdef"}, /* the same, in the name of its lambda */
    {"$$Lambda$", sizeof "$$Lambda" - 1, "0123456789"},
    SERIAL(".$Proxy"),
    SERIAL("jdk.proxy"),
    SERIAL("jdk.MHProxy"),
    SERIAL("reflect.GeneratedMethodAccessor"),
    SERIAL("reflect.GeneratedConstructorAccessor"),
    SERIAL("reflect.GeneratedSerializationConstructorAccessor"),
#undef SERIAL
};

/* How many letters at the start of `name` are a marker and its number. */
static size_t match_run_number(const char *name, size_t *kept) {
    for (size_t i = 0; i < COUNT(run_numbers); i++) {
        if (name[0] != run_numbers[i].marker[0]) {
            continue;
        }
        const size_t length = strlen(run_numbers[i].marker);
        const size_t digits = strncmp(name, run_numbers[i].marker, length) == 0
                                  ? strspn(name + length, run_numbers[i].digits)
                                  : 0;
        if (digits > 0) {
            *kept = run_numbers[i].kept;
            return length + digits;
        }
    }
    return 0;
}

/* `name` is the last part of `text`. Returns whether it had any. */
static bool drop_run_numbers(StringBuffer *text, char *name) {
    /* The proxy of an interface that has no package has none either. */
    const size_t proxy = strlen("$Proxy");
    if (strncmp(name, "$Proxy", proxy) == 0 && !name[proxy + strspn(name + proxy, "0123456789")]) {
        name[proxy] = '\0';
    }
    char *end = name;
    for (const char *next = name; *next;) {
        size_t kept = 1;
        const size_t matched = match_run_number(next, &kept);
        memmove(end, next, kept);
        end += kept;
        next += matched ? matched : 1;
    }
    const bool is_generated = end < text->letters + text->length;
    text->length = (size_t)(end - text->letters);
    *end = '\0';
    return is_generated;
}

bool hotspot_add_class(StringBuffer *text, const Vm *vm, uintptr_t symbol) {
    char *const name = text->letters + text->length;
    hotspot_add_symbol(text, vm, symbol);
    bool has_digit = false;
    for (char *letter = name; *letter; letter++) {
        *letter = *letter == '/' ? '.' : *letter;
        has_digit |= (uint8_t)(*letter - '0') <= 9;
    }
    return has_digit && drop_run_numbers(text, name);
}

uintptr_t hotspot_constant(const Vm *vm, uintptr_t pool, size_t index) {
    return index > 0 && index < hotspot_get(vm, pool, layout_of(vm)->pool.length)
               ? hotspot_word(vm, pool + layout_of(vm)->pool.size, index)
               : 0;
}

size_t hotspot_cached_constant(const Vm *vm, uintptr_t pool, const JvmCacheTable *table,
                               size_t entry) {
    const uintptr_t cache = hotspot_get(vm, pool, layout_of(vm)->pool.cache);
    const uintptr_t array = table->array.size ? hotspot_get(vm, cache, table->array) : cache;
    return hotspot_get(vm, array + table->first_entry + entry * table->entry_size, table->constant);
}

bool hotspot_symbol_is(const Vm *vm, uintptr_t symbol, const char *name) {
    char text[64];
    const Text letters = {symbol + layout_of(vm)->symbol.text.offset,
                          hotspot_get(vm, symbol, layout_of(vm)->symbol.length)};
    return text_copy(vm->memory, letters, text, sizeof text) == strlen(name) &&
           strcmp(text, name) == 0;
}
