/* What stands out in a profile, in plain words. */
#pragma once

#include "analysis/thread_roles.h"

enum { MOST_FINDINGS = 3 };

typedef struct Finding {
    double weight; /* about the share of the cost that it explains */
    char *text;
    char *command; /* that shows more */
} Finding;

typedef ARRAY(Finding) Findings;

/* The weightiest first. `path` is the profile's, for the commands; NULL is the default one. */
Findings findings_compute(const Workload *workload, const char *path);
void findings_free(Findings *findings);
