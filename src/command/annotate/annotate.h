/* Costs beside the source lines, bytecode or machine code of the listed functions. */
#pragma once

#include "analysis/hot_spots.h"
#include "annotate/listing.h"
#include "report/report.h"

extern const char *const level_names[LEVEL_COUNT + 1];

typedef struct AnnotateOptions {
    ReportFormat format;
    bool has_level;
    Level level;
    bool has_top;
    size_t top; /* of listings; zero for all */
    bool has_context;
    size_t context; /* rows around each that has a cost */
} AnnotateOptions;

/* If the profile has nothing at that level it fails, and writes nothing. */
bool annotate_write(const Selection *selection, const AnnotateOptions *options, FILE *stream,
                    Error *error);

/* Whose a listing's machine code is, its tier, size and address. The caller frees the result. */
char *annotate_describe_code(const Selection *selection, const Listing *listing);
