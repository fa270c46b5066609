/* A view of a selection, in one of the report's formats. A new view is a row in report.c. */
#pragma once

#include "report/views.h"

typedef struct View {
    const char *name;
    const char *description;
    ViewBuilder *build;
    size_t text_rows; /* how many it shows in text unless asked; zero for all */
    SortKey sort;
    bool lists_functions;
    bool is_in_every_json; /* so that --view adds nothing there */
} View;

/* The summary comes first, and a blank row ends it. */
extern const View report_views[];

typedef enum ReportFormat { REPORT_TEXT, REPORT_JSON, REPORT_CSV } ReportFormat;

/* Zeroed but for `view`, it gives that view's usual text. */
typedef struct ReportOptions {
    const View *view;
    const char
        *path; /* the profile's, for the commands that the summary gives; NULL is the default */
    ReportFormat format;
    bool has_top;
    size_t top;
    bool has_sort;
    SortKey sort;
    bool has_details;
    AddressOptions addresses;
} ReportOptions;

/* How many of the dearest lines it needs, when nothing is filtered. Zero is all lines. */
size_t report_lines_needed(const ReportOptions *options);

void report_write(const Selection *selection, const ReportOptions *options, FILE *stream);

/* What text starts and ends with. */
void report_write_heading(const Selection *selection, const Terminal *terminal);
void report_write_warnings(const Selection *selection, const Terminal *terminal);
