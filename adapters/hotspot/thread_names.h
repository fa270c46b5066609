/*
 * Each thread of the JVM tells the kernel its name as it starts, and when it renames itself. It
 * first cuts the name to the kernel's length with vsnprintf, which is where the whole name can be
 * had.
 */
#pragma once

#include <seam/adapter.h>
#include <stdarg.h>

/* Call it before the VM's constructors run. */
void hotspot_thread_names_listen(const SeamModule *libjvm);

/* Sees each of the VM's calls of vsnprintf, and leaves `values` as they are. */
void hotspot_thread_names_notice(const char *to, size_t size, const char *format, va_list values);
