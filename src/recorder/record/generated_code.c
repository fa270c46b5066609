#include "record/generated_code.h"

#include "record/channel.h"
#include "record/definitions.h"
#include "record/process.h"
#include "syscall/syscall.h"
#include "wire/code.h"

static atomic_uint generation;

uint32_t code_generation(void) {
    return generation;
}

static bool note_change(bool was_sent) {
    generation++;
    channel_header()->lost_code += !was_sent;
    return was_sent;
}

bool seam_code_load(const SeamCodeInfo *info) {
    SeamCodeInfo given;
    COPY_SIZED(&given, info);
    if (given.length == 0 || given.length > UINT32_MAX) {
        return false;
    }
    const WireCodeLoad load = {
        .process = process_id(),
        .function = given.function,
        .places = given.place_count <= WIRE_MAX_BLOB / sizeof *given.places
                      ? definitions_add_blob(given.places, given.place_count * sizeof *given.places)
                      : 0,
        .bytes = definitions_add_blob(given.bytes ? given.bytes : (const void *)given.start,
                                      given.length < WIRE_MAX_BLOB ? given.length : WIRE_MAX_BLOB),
        .time = seam_now(),
        .start = given.start,
        .length = given.length,
        .flags = given.flags};
    const char *strings[] = {given.name, given.tier};
    return note_change(channel_send(WIRE_CODE_LOAD, &load, sizeof load, strings, 2) &&
                       (load.places || given.place_count == 0));
}

void seam_code_move(uintptr_t from, uintptr_t to) {
    const WireCodeChange change = {
        .process = process_id(), .time = seam_now(), .from = from, .to = to};
    note_change(channel_send(WIRE_CODE_CHANGE, &change, sizeof change, NULL, 0));
}

void seam_code_unload(uintptr_t start) {
    seam_code_move(start, 0);
}
