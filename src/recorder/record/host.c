#include "record/host.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "record/channel.h"
#include "record/modules.h"
#include "record/process.h"
#include "record/thread.h"

static atomic_uint code_generation;

WireId host_new_id(void) {
    return channel_new_id();
}

WireId host_process(void) {
    return process_id();
}

WireId host_thread(void) {
    return thread_id();
}

WireId host_module(uintptr_t address) {
    return modules_locate_function(address).module;
}

const SeamMemory *host_memory(void) {
    return signals_current_memory();
}

const SeamMemory *host_callers_memory(void) {
    return signals_current_memory();
}

bool host_is_sampling(void) {
    return thread_is_sampling();
}

bool host_accepts_function(const SeamFunctionInfo *info) {
    (void)info;
    return true;
}

bool host_send(WireType type, const void *body, size_t size, const char *const *strings,
               size_t string_count) {
    return channel_send(type, body, size, strings, string_count);
}

bool host_send_piece(WireType type, const WireBlob *piece, const SeamMemory *memory,
                     uintptr_t address) {
    Draft draft;
    WireBlob *body = channel_begin(&draft, type, sizeof *piece + piece->length);
    if (!body) {
        return false;
    }
    const bool was_read = memory->read(memory, address, body + 1, piece->length);
    *body = was_read ? *piece : (WireBlob){0};
    channel_commit(&draft);
    return was_read;
}

void host_keep(WireType type, const void *body, size_t size, const char *const *strings,
               size_t string_count) {
    if (channel_is_shared()) {
        channel_keep(type, body, size, strings, string_count);
    }
}

void host_note_code_change(bool was_sent) {
    code_generation++;
    channel_header()->lost_code += !was_sent;
}

uint32_t host_code_generation(void) {
    return code_generation;
}

/* ---- The functions of runtime.h that each side has in its own way ---- */

int64_t seam_now(void) {
    return sys_clock(CLOCK_MONOTONIC);
}

void seam_warn(const char *message) {
    channel_keep(WIRE_WARNING, NULL, 0, &message, 1); /* for seam_report and seam_save */
    if (channel_is_shared()) {
        const WireProcessWarning wire = {.process = process_id()};
        channel_send(WIRE_PROCESS_WARNING, &wire, sizeof wire, &message, 1);
    }
}

bool seam_wants_calls(void) {
    return channel_header()->wants_calls;
}

void seam_call_confirm(SeamFunction caller, SeamFunction callee) {
    (void)caller, (void)callee;
}

void *seam_reserve(size_t size) {
    return sys_allocate(size);
}

int64_t seam_file_size(const char *path) {
    struct stat status;
    return SYSCALL(newfstatat, AT_FDCWD, (long)path, (long)&status, 0) == 0 ? status.st_size : -1;
}
