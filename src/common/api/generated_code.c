/* The registry of generated code. It keeps nothing: the collector works out what was where. */
#include "api/definitions.h"
#include "api/host.h"
#include "wire/code.h"

static bool note_change(bool was_sent) {
    host_note_code_change(was_sent);
    return was_sent;
}

bool seam_code_load(const SeamCodeInfo *info) {
    SeamCodeInfo given;
    COPY_SIZED(&given, info);
    if (given.length == 0 || given.length > UINT32_MAX) {
        return false;
    }
    const WireCodeLoad load = {
        .process = host_process(),
        .function = given.function,
        .places = given.place_count <= WIRE_MAX_BLOB / sizeof *given.places
                      ? definitions_add_blob(host_callers_memory(), (uintptr_t)given.places,
                                             given.place_count * sizeof *given.places)
                      : 0,
        .bytes =
            definitions_add_blob(host_memory(), given.bytes ? (uintptr_t)given.bytes : given.start,
                                 given.length < WIRE_MAX_BLOB ? given.length : WIRE_MAX_BLOB),
        .time = seam_now(),
        .start = given.start,
        .length = given.length,
        .flags = given.flags};
    const char *strings[] = {given.name, given.tier};
    return note_change(host_send(WIRE_CODE_LOAD, &load, sizeof load, strings, 2) &&
                       (load.places || given.place_count == 0));
}

void seam_code_move(uintptr_t from, uintptr_t to) {
    const WireCodeChange change = {
        .process = host_process(), .time = seam_now(), .from = from, .to = to};
    note_change(host_send(WIRE_CODE_CHANGE, &change, sizeof change, NULL, 0));
}

void seam_code_unload(uintptr_t start) {
    seam_code_move(start, 0);
}
