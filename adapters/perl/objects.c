#include "objects.h"

static unsigned read_value(const Vm *vm, uintptr_t address, Value *value) {
    if (!READ_OBJECT(vm, address, value)) {
        *value = (Value){0};
    }
    return value->flags & VALUE_TYPE;
}

bool perl_code_read(const Vm *vm, uintptr_t address, Code *code) {
    Value value;
    const unsigned type = read_value(vm, address, &value);
    return (type == TYPE_CODE || type == TYPE_FORMAT) && READ_OBJECT(vm, value.body, code);
}

uintptr_t perl_sub_in(const Vm *vm, uintptr_t address) {
    Value value;
    if (read_value(vm, address, &value) == TYPE_GLOB) {
        return word_at(vm, value.data, GLOB_CODE);
    }
    return value.flags & VALUE_IS_REFERENCE ? value.data : address;
}

static Name glob_name(const Vm *vm, uintptr_t address) {
    Value glob;
    return read_value(vm, address, &glob) == TYPE_GLOB
               ? (Name){word_at(vm, glob.body, GLOB_NAME), word_at(vm, glob.body, GLOB_STASH)}
               : (Name){0};
}

Name perl_code_name(const Vm *vm, const Code *code) {
    return code->flags & CODE_HAS_KEY
               ? (Name){code->name, code->flags & CODE_IS_LEXICAL ? 0 : code->stash}
               : glob_name(vm, code->name);
}

uintptr_t perl_stash_key(const Vm *vm, uintptr_t stash) {
    Value hash;
    if (read_value(vm, stash, &hash) != TYPE_HASH || !(hash.flags & HASH_HAS_NAMES)) {
        return 0;
    }
    const size_t offset = vm->perl->layout.stash_names;
    const uintptr_t names =
        offset ? hash.body + offset
               : hash.data + (word_at(vm, hash.body, HASH_LAST_BUCKET) + 1) * sizeof stash;
    /* A package that has aliases has a list of names, of which its own is the first. */
    int32_t count = 0;
    const uintptr_t first = word_at(vm, names, 0);
    return READ(vm->memory, names + STASH_NAME_COUNT, &count) && count ? item_at(vm, first, 0)
                                                                       : first;
}

uintptr_t perl_callee_key(const Vm *vm, uintptr_t address) {
    Value value;
    Code code;
    if (read_value(vm, address, &value) == TYPE_GLOB) {
        return glob_name(vm, address).key;
    }
    if (value.flags & VALUE_IS_REFERENCE) {
        return perl_code_read(vm, value.data, &code) ? perl_code_name(vm, &code).key : 0;
    }
    return value.data ? value.data - KEY_BYTES : 0;
}

void perl_key_copy(const Vm *vm, uintptr_t key, char *to, size_t capacity) {
    uint32_t length = 0;
    uint8_t flags = KEY_IS_UTF8;
    char bytes[128] = "";
    if (key && READ(vm->memory, key + KEY_LENGTH, &length) &&
        READ(vm->memory, key + KEY_BYTES + length + 1, &flags)) {
        text_copy(vm->memory, (Text){key + KEY_BYTES, length}, bytes, sizeof bytes);
    }
    const char *last = to + capacity - 2; /* a letter of Latin-1 can take two bytes */
    for (const char *byte = bytes; *byte && to < last; byte++) {
        if (flags & KEY_IS_UTF8) {
            *to++ = *byte;
        } else {
            to = put_utf8(to, (uint8_t)*byte);
        }
    }
    *to = '\0';
}

Text perl_string_text(const Vm *vm, uintptr_t address) {
    Value string;
    read_value(vm, address, &string);
    return (Text){string.data, word_at(vm, string.body, STRING_LENGTH)};
}

/* Without threads, a statement has a glob that is named "_<" and then the file. */
uintptr_t perl_statement_file(const Vm *vm, uintptr_t statement) {
    const uintptr_t file = word_at(vm, statement, STATEMENT_FILE);
    if (vm->perl->has_threads) {
        return file;
    }
    const uintptr_t key = glob_name(vm, file).key;
    return key ? key + KEY_BYTES + strlen("_<") : 0;
}
