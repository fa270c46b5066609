#include "layout.h"

#include "kit/memory.h"

/*
 * Each row is generated from php.offsets and one release's headers. This adds a release:
 *
 *   python3 adapters/kit/offsets.py row adapters/php/php.offsets \
 *       $(php-config --includes) >>adapters/php/layouts.inc
 */
static const Layout layouts[] = {
#include "layouts.inc"
};

const Layout *php_layout_find(uint32_t api) {
    for (size_t i = 0; i < COUNT(layouts); i++) {
        if (layouts[i].api == api) {
            return &layouts[i];
        }
    }
    return NULL;
}
