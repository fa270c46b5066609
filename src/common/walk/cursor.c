#include "walk/cursor.h"

#include "walk/dwarf.h"

enum { LEB_BITS = 7, LEB_MORE = 0x80 };

uint64_t cursor_unsigned(Cursor *cursor, size_t size) {
    uint64_t value = 0;
    if (!cursor_has_more(cursor) || size > cursor->end - cursor->at ||
        !cursor->memory->read(cursor->memory, cursor->at, &value, size)) {
        cursor->failed = true;
        return 0;
    }
    cursor->at += size;
    return value;
}

static int64_t extend_sign(uint64_t value, size_t bits) {
    if (bits == 0 || bits >= 64) {
        return (int64_t)value;
    }
    const uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)((value ^ sign) - sign);
}

int64_t cursor_signed(Cursor *cursor, size_t size) {
    return extend_sign(cursor_unsigned(cursor, size), 8 * size);
}

uint64_t cursor_uleb(Cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += LEB_BITS) {
        const uint64_t byte = cursor_unsigned(cursor, 1);
        value |= (byte & (LEB_MORE - 1)) << shift;
        if (!(byte & LEB_MORE)) {
            return value;
        }
    }
    cursor->failed = true;
    return 0;
}

int64_t cursor_sleb(Cursor *cursor) {
    const uintptr_t start = cursor->at;
    const uint64_t value = cursor_uleb(cursor);
    return extend_sign(value, LEB_BITS * (cursor->at - start));
}

static uint64_t read_formatted(Cursor *cursor, unsigned format) {
    switch (format) {
    case EH_PE_ULEB128:
        return cursor_uleb(cursor);
    case EH_PE_SLEB128:
        return (uint64_t)cursor_sleb(cursor);
    case EH_PE_UDATA2:
        return cursor_unsigned(cursor, 2);
    case EH_PE_UDATA4:
        return cursor_unsigned(cursor, 4);
    case EH_PE_SDATA2:
        return (uint64_t)cursor_signed(cursor, 2);
    case EH_PE_SDATA4:
        return (uint64_t)cursor_signed(cursor, 4);
    case EH_PE_ABSPTR:
    case EH_PE_UDATA8:
    case EH_PE_SDATA8:
        return cursor_unsigned(cursor, 8);
    default:
        cursor->failed = true;
        return 0;
    }
}

uintptr_t cursor_pointer(Cursor *cursor, unsigned encoding) {
    const unsigned base = encoding & EH_PE_BASE_MASK;
    const uintptr_t place = cursor->at;
    if (base != EH_PE_ABSPTR && base != EH_PE_PCREL) {
        cursor->failed = true;
    }
    return read_formatted(cursor, encoding & EH_PE_FORMAT_MASK) + (base == EH_PE_PCREL ? place : 0);
}

uintptr_t cursor_skip_block(Cursor *cursor) {
    const uintptr_t start = cursor->at;
    const uint64_t length = cursor_uleb(cursor);
    if (length > cursor->end - cursor->at) {
        cursor->failed = true;
    } else {
        cursor->at += length;
    }
    return start;
}
