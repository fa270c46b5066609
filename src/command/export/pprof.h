/* pprof's format, for those who need more say than an Exporter has. */
#pragma once

#include <stdio.h>

#include "export/pprof_samples.h"

/* Zeroed, it is that of export_pprof. */
typedef struct PprofOptions {
    size_t max_samples; /* zero, or at least PPROF_LEAST_LIMIT */
    size_t max_size;    /* before it is packed. It lowers `max_samples` until the file fits */
    PprofDetail detail;
    bool omits_labels; /* those of the recording */
    /* In place of the selected metric's name and unit. */
    const char *sample_type;
    const char *period_type;
    const char *period_unit;
} PprofOptions;

/* Returns whether a limit made it join calls. */
bool pprof_write(const Selection *selection, const PprofOptions *options, FILE *stream);
