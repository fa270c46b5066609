/* The formats that other tools read. A new one is a file and a row in export.c. */
#pragma once

#include <stdio.h>

#include "analysis/selection.h"

typedef void Exporter(const Selection *selection, FILE *stream);

typedef struct ExportFormat {
    const char *name;
    const char *description;
    Exporter *write;
} ExportFormat;

/* A blank row ends it. */
extern const ExportFormat export_formats[];

Exporter export_folded;
Exporter export_callgrind;
