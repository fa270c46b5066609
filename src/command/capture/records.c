#include "capture/records.h"

#include "wire/allocations.h"
#include "wire/arguments.h"
#include "wire/code.h"
#include "wire/loads.h"
#include "wire/nodes.h"
#include "wire/processes.h"

static const struct {
    size_t size;
    size_t string_count;
} layouts[WIRE_TYPE_COUNT] = {
    [WIRE_THREAD] = {sizeof(WireThread), 0},
    [WIRE_SAMPLE] = {sizeof(WireSample), 0},
    [WIRE_REMAINDER] = {sizeof(WireRemainder), 0},
    [WIRE_MODULE] = {sizeof(WireModule), 2},
    [WIRE_FUNCTION] = {sizeof(WireFunction), WIRE_MAX_STRINGS},
    [WIRE_BLOB] = {sizeof(WireBlob), 0},
    [WIRE_MARK] = {sizeof(WireMark), 0},
    [WIRE_WARNING] = {0, 1},
    [WIRE_EXEC] = {sizeof(WireExec), 2},
    [WIRE_NODES] = {sizeof(WireNodes), 0},
    [WIRE_PROCESS] = {sizeof(WireProcess), 0},
    [WIRE_RUNTIME] = {sizeof(WireRuntime), 3},
    [WIRE_INSTRUCTION] = {sizeof(WireInstruction), 2},
    [WIRE_MEASURE] = {sizeof(WireMeasure), 1},
    [WIRE_CODE_LOAD] = {sizeof(WireCodeLoad), 2},
    [WIRE_CODE_CHANGE] = {sizeof(WireCodeChange), 0},
    [WIRE_SYMBOL] = {sizeof(WireSymbol), 3},
    [WIRE_STACK] = {sizeof(WireStack), 0},
    [WIRE_WALKER_THREAD] = {sizeof(WireWalkerThread), 0},
    [WIRE_THREAD_POINTER] = {sizeof(WireThreadPointer), 0},
    [WIRE_SOURCE_FOLDER] = {0, 2},
    [WIRE_ALLOCATION] = {sizeof(WireAllocation), 0},
    [WIRE_FREE] = {sizeof(WireFree), 0},
    [WIRE_LOADS] = {sizeof(WireLoads), 1 + WIRE_MAX_LOADS},
    [WIRE_PROCESS_WARNING] = {sizeof(WireProcessWarning), 1},
    [WIRE_EXIT] = {sizeof(WireExit), 0},
    [WIRE_EARLIER_PERIODS] = {sizeof(WireEarlierPeriods), 0},
    [WIRE_EARLIER_COUNTS] = {sizeof(WireEarlierCounts), 0},
    [WIRE_ARGUMENTS] = {sizeof(WireArguments), 0},
    [WIRE_THREAD_NAME] = {sizeof(WireThreadName), 1},
    [WIRE_SCRIPT_TEXT] = {sizeof(WireBlob), 0},
};

const WireRecord *record_at(const unsigned char *bytes, size_t size) {
    const WireRecord *head = (const WireRecord *)bytes;
    return size >= sizeof *head && head->size >= sizeof *head && head->size <= size &&
                   head->size % WIRE_ALIGNMENT == 0
               ? head
               : NULL;
}

bool record_parse(const WireRecord *head, Record *record) {
    if (head->size < sizeof *head + layouts[head->type].size) {
        return false;
    }
    const char *end = (const char *)head + head->size;
    const char *text = (const char *)(head + 1) + layouts[head->type].size;
    *record = (Record){.head = head,
                       .body = head + 1,
                       .rest = (const unsigned char *)text,
                       .rest_size = (size_t)(end - text)};
    for (size_t i = 0; i < layouts[head->type].string_count; i++) {
        record->strings[i] = text;
        text = memchr(text, '\0', (size_t)(end - text));
        if (!text) {
            return false;
        }
        text++;
    }
    return true;
}

void record_append(Bytes *to, WireType type, const void *body, size_t size,
                   const char *const *strings, size_t string_count) {
    const WireRecord head = {type, wire_record_size(wire_body_size(size, strings, string_count))};
    ARRAY_RESERVE(to, to->count + head.size);
    char *start = memset(to->items + to->count, 0, head.size);
    wire_write_body(mempcpy(start, &head, sizeof head), body, size, strings, string_count);
    to->count += head.size;
}
