#include "export/export.h"

#include "formats/seam_file.h"

/* For a file from seam_save, which otherwise needs its program at hand. */
static void export_seam(const Selection *selection, FILE *stream) {
    seam_file_write(selection->profile, stream);
}

const ExportFormat export_formats[] = {
    {"folded", "one stack a line, for flame graphs", export_folded},
    {"callgrind", "files, lines and calls, for KCachegrind and callgrind_annotate",
     export_callgrind},
    {"seam", "the whole profile, with its names and source inside", export_seam},
    {0},
};
