/* The time from the program's end to the saved profile, when a person may be waiting. */
#pragma once

#include "capture/capture.h"

/* Between these, a terminal shows progress, and Ctrl-C or SIGTERM cuts the naming short. */
void saving_begin(void);
void saving_end(void);

/* As capture_free. Between those two it works on another thread, and saving_end waits for it. */
void saving_free_capture(Capture *capture);
