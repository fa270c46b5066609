#include "export/export.h"

#include <fnmatch.h>

#include "analysis/describe.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/store/seam_file.h"
#include "model/numbers.h"

/* For a file from seam_save, which otherwise needs its program at hand. */
static void export_seam(const Selection *selection, FILE *stream) {
    seam_file_write(selection->profile, stream);
}

enum {
    ON_A_TIMELINE =
        CONTENT_STACKS | CONTENT_LAYERS | CONTENT_THREADS | CONTENT_TIMES | CONTENT_MOMENTS
};

const ExportFormat export_formats[] = {
    {.name = "folded",
     .description = "one stack a line, for flame graph tools",
     .patterns = {"*.folded", "*.collapsed"},
     .write = export_folded,
     .contents = CONTENT_STACKS},
    {.name = "callgrind",
     .description = "lines and calls, for KCachegrind",
     .patterns = {"*.callgrind", "callgrind.out", "callgrind.out.[0-9]*"},
     .write = export_callgrind,
     .contents = CONTENT_CALLS | CONTENT_VOLUME | CONTENT_GRAPH | CONTENT_LINES},
    {.name = "pprof",
     .description = "one metric or all, for pprof and profile stores",
     .patterns = {"*.pprof", "*.pb.gz", "*.pprof.gz"},
     .write = export_pprof,
     .contents = CONTENT_METRICS | CONTENT_STACKS | CONTENT_LINES | CONTENT_LAYERS |
                 CONTENT_THREADS | CONTENT_LABELS,
     .is_binary = true},
    {.name = "speedscope",
     .description = "each thread's samples in order",
     .patterns = {"*.speedscope.json", "*.speedscope"},
     .write = export_speedscope,
     .contents = CONTENT_STACKS | CONTENT_THREADS},
    {.name = "firefox",
     .description = "a timeline with source, for Firefox Profiler",
     .patterns = {"*.firefox.json"},
     .write = export_firefox,
     .contents = ON_A_TIMELINE | CONTENT_LINES | CONTENT_SOURCE | CONTENT_LABELS},
    {.name = "trace",
     .description = "Chrome trace events, for Perfetto",
     .patterns = {"*.trace.json", "trace.json", "*.trace"},
     .write = export_trace,
     .contents = ON_A_TIMELINE | CONTENT_COUNTERS,
     .has_only_time = true},
    {.name = "svg",
     .description = "a flame graph",
     .patterns = {"*.svg"},
     .write = export_svg,
     .contents = CONTENT_STACKS | CONTENT_LAYERS},
    {.name = "dot",
     .description = "the call graph, for Graphviz",
     .patterns = {"*.dot", "*.gv"},
     .write = export_dot,
     .contents = CONTENT_CALLS | CONTENT_GRAPH | CONTENT_LAYERS},
    {.name = "seam",
     .description = "the whole profile, with its names and source",
     .patterns = {"*.seam"},
     .write = export_seam,
     .contents = ~0U,
     .is_binary = true},
    {0},
};

const ExportFormat *export_format_of(const char *path) {
    for (const ExportFormat *format = export_formats; format->name; format++) {
        for (const char *const *pattern = format->patterns; *pattern; pattern++) {
            if (fnmatch(*pattern, path_base(path), FNM_CASEFOLD) == 0) {
                return format;
            }
        }
    }
    return NULL;
}

char *export_title(const Selection *selection) {
    OWNED_STRING command = describe_command(selection->profile);
    const bool is_estimate = selection_is_estimate(selection);
    return memory_format("%s%s",
                         selection->profile->recording.command.count ? command : selection->metric,
                         is_estimate ? " (estimated stacks)" : "");
}

char *export_summary(const Selection *selection) {
    OWNED_STRING cost = describe_cost(selection, &selection->total);
    return selection->total.value < selection->unfiltered.value
               ? memory_format("%s, which the filter keeps of %s", cost,
                               number_amount(selection->unfiltered.value, selection->unit).text)
               : memory_format("%s", cost);
}
