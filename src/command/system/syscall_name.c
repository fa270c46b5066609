#include "base/memory.h"
#include "system/waits.h"

const char *syscall_name(int32_t number) {
    static const char *const names[] = {
#include "syscall_names.h" /* which the build makes from the kernel's header */
    };
    return number >= 0 && (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}
