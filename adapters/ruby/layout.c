#include "layout.h"

#include "kit/memory.h"

static const Layout layouts[] = {
#include "layouts.inc"
};

const Layout *ruby_layout_find(int release) {
    for (size_t i = 0; i < COUNT(layouts); i++) {
        if (layouts[i].release == release) {
            return &layouts[i];
        }
    }
    return NULL;
}
