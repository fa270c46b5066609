#include "recognize.h"

bool unread_recognize(const SeamModule *module, void *context) {
    (void)module, (void)context;
    return false;
}
