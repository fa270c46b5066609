/* Runs the function `main` of a script: vm FILE */
#include <stdio.h>
#include <stdlib.h>

#include "profile.h"
#include "vm.h"

void fail(const Machine *machine, uint32_t line, const char *message) {
    if (line) {
        fprintf(stderr, "%s:%u: %s\n", machine->path, line, message);
    } else {
        fprintf(stderr, "%s: %s\n", machine->path, message);
    }
    exit(1);
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: vm FILE\n", stderr);
        return 2;
    }
    profile_mark_code();
    static Machine machine;
    machine.path = arguments[1];
    compile_file(&machine);
    const Function *start = compile_find(&machine, "main");
    if (!start || start->parameter_count > 0) {
        fail(&machine, 0, "expected (define (main) ...)");
    }
    interpret(&machine, start);
    return 0;
}
