/* What `seam annotate` shares with `seam report`. */
#pragma once

#include "cli/command.h"
#include "report/report.h"

extern const Option report_output_options[];

/* What those have parsed: the path to write to, and the format. NULL if they disagree. */
const char *report_output(ReportFormat *format, Error *error);
