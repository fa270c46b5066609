/* HotSpot's packed numbers. Past what can be read, all are zero. */
#pragma once

#include "kit/byte_stream.h"
#include "process.h"

uint32_t hotspot_stream_unsigned(const Vm *vm, ByteStream *stream);
int32_t hotspot_stream_signed(const Vm *vm, ByteStream *stream);
