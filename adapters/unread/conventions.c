#include "conventions.h"

#define MODULES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const SeamUnreadRuntime runtimes[] = {
    {"Erlang", MODULES("beam.smp"), .map_switch = "ERL_FLAGS='+JPperf true'"},
    {"Mono", MODULES("mono-sgen", "libmonosgen-*"), .map_switch = "MONO_ENV_OPTIONS=--jitmap"},
    {".NET", MODULES("libcoreclr.so"), .map_switch = "DOTNET_PerfMapEnabled=1"},
    {"Julia", MODULES("libjulia-internal.so*"), .map_switch = "ENABLE_JITPROFILING=1"},
    {"R", MODULES("libR.so"), .profiler = "Rprof"},
    {"Tcl", MODULES("libtcl[0-9]*.so"), .profiler = "Tcllib's profiler"},
    {"Guile", MODULES("libguile-*"), .profiler = "statprof"},
    {"Racket", MODULES("racket"), .profiler = "raco profile"},
    {"Chez Scheme", MODULES("chezscheme"), .profiler = "compile-profile"},
    {"SBCL", MODULES("sbcl"), .profiler = "sb-sprof"},
    {"SWI-Prolog", MODULES("libswipl.so*"), .profiler = "profile/1"},
    {0},
};

const SeamConventions unread_conventions = {.size = sizeof(SeamConventions),
                                            .unread_runtimes = runtimes};
