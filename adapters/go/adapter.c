/* Go, which needs an unwinder and names, but no walker. */
#include "conventions.h"
#include "kit/descriptor.h"
#include "recognize.h"
#include "refusal.h"
#include "stacks.h"
#include "unwind.h"

const SeamAdapter go_adapter = {
    .size = sizeof(SeamAdapter),
    .name = "go",
    .context_size = sizeof(GoModules),
    .recognize = go_recognize,
    .unwind = go_unwind,
    .refuses_recorder = IN_PROGRAM(go_refuses_recorder),
    .refusing_section = GO_DATA_SECTION,
    .conventions = IN_COMMAND(&go_conventions),
};
