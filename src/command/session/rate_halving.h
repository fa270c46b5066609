/*
 * Keeps a long recording small. Each time that it has gained half a million samples, the rate is
 * halved and later ones weigh twice as much. So memory grows with the logarithm of the length.
 */
#pragma once

#include "capture/capture.h"
#include "system/waits.h"

enum { SAMPLES_A_HALVING = 1 << 19 };

/* Tells the recorders the rate, and returns how many times the rate has been halved. */
unsigned rate_halving_update(WireHeader *header, Capture *capture, const Waits *waits);
