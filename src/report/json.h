/* The JSON report. docs/report.md lists its fields, which are promised. */
#pragma once

#include "report/views.h"

/* If `table` is given, its rows are added as an array called `table_name`. */
void json_write_report(const Selection *selection, const ViewOptions *options,
                       const char *table_name, const Table *table, FILE *stream);
