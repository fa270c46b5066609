/* Loads the Go library that argv[1] names, which calls back. */
#include <dlfcn.h>

#include "../programs/program.h"

OPAQUE static void called_back(void) {
    burn(100);
}

OPAQUE static void call_library(const char *path) {
    void (*serve)(void (*)(void)) = NULL;
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    *(void **)&serve = dlsym(library, "Serve");
    serve(called_back);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    call_library(argv[1]);
    return 0;
}
