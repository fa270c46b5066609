/* Node.js, as one program or as libnode.so. */
#include "conventions.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "process.h"
#include "recognize.h"
#include "unwind.h"
#include "walk.h"

const SeamAdapter node_adapter = {
    .size = sizeof(SeamAdapter),
    .name = NODE_ADAPTER_NAME,
    .context_size = sizeof(V8Process),
    .recognize = node_recognize,
    .walk = node_walk,
    .unwind = node_unwind,
    .hook = IN_PROGRAM(node_hook),
    .language = IN_COMMAND(&node_language),
    .conventions = IN_COMMAND(&node_conventions),
};
