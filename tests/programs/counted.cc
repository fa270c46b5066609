// Built with -finstrument-functions, and with a scope that an exception leaves.
#include <csetjmp>
#include <seam/seam.h>

#include "program.h"

static std::jmp_buf escape;

static int fib(int n) { // NOLINT(misc-no-recursion)
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

OPAQUE static void jump() {
    std::longjmp(escape, 1);
}

OPAQUE static void catch_jump() {
    if (setjmp(escape) == 0) {
        jump();
    }
}

namespace errors {

OPAQUE void raise() {
    SEAM_SCOPE("throwing");
    throw 1;
}

} // namespace errors

int main() {
    sink = fib(20);
    for (int i = 0; i < 100; i++) {
        catch_jump();
        try {
            errors::raise();
        } catch (int) {
            burn(1);
        }
    }
}
