#include "session/rate_halving.h"

unsigned rate_halving_update(WireHeader *header, Capture *capture, const Waits *waits) {
    const size_t samples = capture->samples.all.count + waits->ticks.count + waits->all.count;
    const size_t due = samples / SAMPLES_A_HALVING;
    const unsigned halvings = due < WIRE_MAX_HALVINGS ? (unsigned)due : WIRE_MAX_HALVINGS;
    header->halvings = halvings;
    if (halvings > 0) {
        capture_warn(capture, "To keep the profile small, the rate was halved after each half a "
                              "million samples. Times stay true. --rotate keeps the whole rate.");
    }
    return halvings;
}
