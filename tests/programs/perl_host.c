/* Embeds Perl, and calls a sub of its script from C, as a web server or a database does. */
#include <EXTERN.h>
#include <perl.h>

__attribute__((noinline)) static void serve(PerlInterpreter *my_perl) {
    call_argv("handle", G_DISCARD | G_EVAL, (char *[]){NULL});
    eval_pv("spin()", true);
}

int main(int count, char **arguments, char **environment) {
    PERL_SYS_INIT3(&count, &arguments, &environment);
    PerlInterpreter *my_perl = perl_alloc();
    perl_construct(my_perl);
    const int status = perl_parse(my_perl, NULL, count, arguments, NULL) || perl_run(my_perl);
    serve(my_perl);
    perl_destruct(my_perl);
    perl_free(my_perl);
    PERL_SYS_TERM();
    return status;
}
