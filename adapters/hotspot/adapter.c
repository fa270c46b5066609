/* Java and the other languages of the JVM, on HotSpot. */
#include "conventions.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "process.h"
#include "recognize.h"
#include "threads.h"
#include "unwind.h"
#include "walk.h"

const SeamAdapter hotspot_adapter = {
    .size = sizeof(SeamAdapter),
    .name = HOTSPOT_ADAPTER_NAME,
    .context_size = sizeof(JvmProcess),
    .uncopied_size = sizeof(JvmProcess) - offsetof(JvmProcess, maps),
    .recognize = hotspot_recognize,
    .walk = hotspot_walk,
    .unwind = hotspot_unwind,
    .name_thread = IN_COMMAND(hotspot_name_thread),
    .hook = IN_PROGRAM(hotspot_hook),
    .language = IN_COMMAND(&hotspot_language),
    .conventions = IN_COMMAND(&hotspot_conventions),
};
