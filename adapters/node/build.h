/* Learns where one build of Node.js keeps what the adapter reads. */
#pragma once

#include "kit/string_buffer.h"
#include "process.h"

/* Returns false for a V8 whose layout is not known. It leaves out the names of bytecodes. */
bool node_build_read(V8Build *build, const SeamModule *module);

/* Its version, found without a call: "22.1.0 (V8 12.4.254)". */
void node_build_describe(const SeamModule *module, StringBuffer *version);
