/* What the `seam` command knows of Java. */
#pragma once

#include <seam/adapter.h>

#define HOTSPOT_ADAPTER_NAME "hotspot"

/* The releases that the adapter has been checked against. */
#define HOTSPOT_RELEASES "11, 17 and 21 to 25"

static inline bool hotspot_is_known(unsigned release) {
    return release == 11 || release == 17 || (release >= 21 && release <= 25);
}

extern const SeamLanguage hotspot_language;
