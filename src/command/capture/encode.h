/* Gives the capture a record that the collector has made, as though a recorder had sent it. */
#pragma once

#include "capture/capture.h"

/* A NULL string is empty. */
void capture_send(Capture *capture, WireType type, const void *body, size_t size,
                  const char *const *strings, size_t string_count);
