/* Runs a file of s7 Scheme: s7-host FILE. One line, the call of seam_s7_attach, is for Seam. */
#include "seam_s7.h"

#include <stdio.h>
#include <stdlib.h>

enum { USAGE_ERROR = 2 };

/* s7 prints an error that nothing catches, and then never comes to the final #t. */
static bool run_file(s7_scheme *scheme, const char *path) {
    s7_define_variable(scheme, "*script*", s7_make_string(scheme, path));
    return s7_eval_c_string(scheme, "(begin (load *script*) #t)") == s7_t(scheme);
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: s7-host FILE\n", stderr);
        return USAGE_ERROR;
    }
    s7_scheme *scheme = s7_init();
    seam_s7_attach(scheme);
    const bool has_finished = run_file(scheme, arguments[1]);
    s7_free(scheme);
    return has_finished ? EXIT_SUCCESS : EXIT_FAILURE;
}
