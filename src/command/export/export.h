/* The formats that other tools read. A new one is a file and a row in export.c. */
#pragma once

#include <stdio.h>

#include "analysis/selection.h"

typedef void Exporter(const Selection *selection, FILE *stream);

/* What a profile may hold beside the stacks and values of one metric. */
typedef enum Content {
    CONTENT_METRICS = 1 << 0,
    CONTENT_CALLS = 1 << 1,
    CONTENT_STACKS = 1 << 2,
    CONTENT_GRAPH = 1 << 3,
    CONTENT_LINES = 1 << 4,
    CONTENT_LAYERS = 1 << 5,
    CONTENT_THREADS = 1 << 6,
    CONTENT_TIMES = 1 << 7,
    CONTENT_MOMENTS = 1 << 8,
    CONTENT_COUNTERS = 1 << 9,
    CONTENT_SOURCE = 1 << 10,
    CONTENT_CODE = 1 << 11,
    CONTENT_LABELS = 1 << 12,
    CONTENT_VOLUME = 1 << 13,
} Content;

typedef struct ExportFormat {
    const char *name;
    const char *description;
    const char *patterns[4]; /* of its files' names, as for a shell; NULL ends them */
    Exporter *write;
    unsigned contents; /* those that it has a place for */
    bool is_binary;
    bool has_only_time;
} ExportFormat;

/* A blank row ends it. */
extern const ExportFormat export_formats[];

/* The format that a file's name asks for, or NULL. */
const ExportFormat *export_format_of(const char *path);

/* What the selection has and the format lacks, as a list; empty if nothing. The caller frees it. */
char *export_omissions(const ExportFormat *format, const Selection *selection);

Exporter export_callgrind;
Exporter export_dot;
Exporter export_firefox;
Exporter export_folded;
Exporter export_pprof;
Exporter export_speedscope;
Exporter export_svg;
Exporter export_trace;

/* ---- For exporters ---- */

/* The command, or the metric if there is none. The caller frees it. */
char *export_title(const Selection *selection);

/* The selected cost, for a picture. The caller frees it. */
char *export_summary(const Selection *selection);

/* Readers of text formats trim a name, so one like this must have its spaces escaped. */
static inline bool export_has_outer_space(const char *name) {
    return name[0] == ' ' || (name[0] && name[strlen(name) - 1] == ' ');
}
