/* Reads nothing, but names the runtimes that no other adapter reads. */
#include "conventions.h"
#include "kit/descriptor.h"
#include "recognize.h"

const SeamAdapter unread_adapter = {
    .size = sizeof(SeamAdapter),
    .name = "unread",
    .recognize = unread_recognize,
    .conventions = IN_COMMAND(&unread_conventions),
};
