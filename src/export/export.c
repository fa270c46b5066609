#include "export/export.h"

const ExportFormat export_formats[] = {
    {"folded", "one stack a line, for flame graphs", export_folded},
    {"callgrind", "files, lines and calls, for KCachegrind and callgrind_annotate",
     export_callgrind},
    {0},
};
