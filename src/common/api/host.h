/*
 * This folder implements the functions of runtime.h that work both in the program and from outside.
 * They need these from the side that they are linked into. The recorder answers for its own
 * process, and the command for the process whose thread it is walking.
 */
#pragma once

#include "walk/load_table.h"
#include "wire/wire.h"

WireId host_new_id(void);
WireId host_process(void);

/* The thread that is calling, or is being walked. Zero if it is not sampled. */
WireId host_thread(void);

/* The module that has an address, or zero. */
WireId host_module(uintptr_t address);

/* The profiled process's memory, and that of whoever calls runtime.h. In the program they are one.
 */
const SeamMemory *host_memory(void);
const SeamMemory *host_callers_memory(void);

LoadTable host_loads(void);

/* False while the program has stopped profiling. */
bool host_is_sampling(void);

/* In a list of strings, these stand for the process's working directory, now and at its start. */
extern const char host_working_directory[];
extern const char host_first_directory[];

/* Each of the next three returns false if there is no room. A NULL string is empty. */
bool host_send(WireType type, const void *body, size_t size, const char *const *strings,
               size_t string_count);

/* Sends one piece of a blob, whose bytes are at `address` in `memory`. */
bool host_send_piece(WireType type, const WireBlob *piece, const SeamMemory *memory,
                     uintptr_t address);

/* False if the definition is to be put off, because it may have come from a torn read. */
bool host_accepts_function(const SeamFunctionInfo *info);

/* Says which files a new function's relative path can mean. */
bool host_send_loads(const SeamFunctionInfo *info, SeamFunction function);

/* Keeps a copy of a record that has been sent, if the process makes reports of its own. */
void host_keep(WireType type, const void *body, size_t size, const char *const *strings,
               size_t string_count);

/* Generated code has been loaded, moved or unloaded. */
void host_note_code_change(bool was_sent);
