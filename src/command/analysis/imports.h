/* The cost of loading modules, and of running their top levels. */
#pragma once

#include "analysis/selection.h"

typedef struct Imports {
    bool *is_import; /* by StackId */
    int64_t total;
    FunctionId dearest; /* the outermost top level that has most of it, or zero */
    int64_t dearest_total;
    FunctionId loader; /* the outermost loading function that has most of it */
} Imports;

/* The caller frees `is_import`. */
Imports imports_compute(const Selection *selection);

/* "json.decoder" if that is what a function's name says it is the top level of. Else it is empty.
 */
Span imports_module_of(const Selection *selection, FunctionId function);
