/* The loop of scopes.c around Tracy's zone. scopes.py builds this where it can get Tracy. */
#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>

#include "rounds.h"

extern "C" MEASURED void zones(long turns) {
    for (long turn = 0; turn < turns; turn++) {
        ZoneScopedN("zone");
        WORK();
    }
}
#endif
