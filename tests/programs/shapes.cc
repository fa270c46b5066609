// C++ names, and exceptions, whose unwinder holds locks that a profiler's must not need.
#include <stdexcept>

#include "program.h"

namespace shapes {

template <typename T> struct Box {
    OPAQUE void fill(T &) {
        burn(100);
    }
};

OPAQUE void area(int /*side*/) {
    burn(100);
}

OPAQUE void area(double /*radius*/) {
    burn(100);
}

namespace {

OPAQUE void fail() {
    throw std::runtime_error("failed");
}

} // namespace
} // namespace shapes

int main() {
    int side = 1;
    shapes::Box<int>().fill(side);
    shapes::area(side);
    shapes::area(1.0);
    for (const int64_t end = cpu_now() + 200000000; cpu_now() < end;) {
        try {
            shapes::fail();
        } catch (const std::exception &) {
            sink = 0;
        }
    }
}
