/* What the `seam` command knows of Java. */
#pragma once

#include <seam/adapter.h>

#define HOTSPOT_ADAPTER_NAME "hotspot"

#define HOTSPOT_RELEASES "11, 17, and 21 or later"

/* The last release that the tests run. */
enum { HOTSPOT_LAST_TRIED = 25 };

static inline bool hotspot_is_known(unsigned release) {
    return release == 11 || release == 17 || release >= 21;
}

extern const SeamLanguage hotspot_language;
