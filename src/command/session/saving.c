#include "session/saving.h"

#include "base/interruption.h"
#include "base/progress.h"

static struct {
    bool has_begun;
    bool has_cleaner;
    pthread_t cleaner;
    Capture capture;
} saving;

void saving_begin(void) {
    saving.has_begun = true;
    progress_begin();
    progress_step("building the profile", 0);
    interruption_listen();
}

/* Dropping the copies of large files takes as long as writing the profile. */
static void *clean_up(void *capture) {
    capture_free(capture);
    return NULL;
}

void saving_free_capture(Capture *capture) {
    if (saving.has_begun && !saving.has_cleaner) {
        saving.capture = *capture;
        saving.has_cleaner = pthread_create(&saving.cleaner, NULL, clean_up, &saving.capture) == 0;
        if (saving.has_cleaner) {
            return;
        }
    }
    capture_free(capture);
}

void saving_end(void) {
    if (saving.has_cleaner) {
        pthread_join(saving.cleaner, NULL);
    }
    saving.has_begun = saving.has_cleaner = false;
    progress_end();
    interruption_stop();
}
