/* Times the probes that -pg or -finstrument-functions adds to a call: bench_calls ROUNDS */
#include <stdlib.h>

#include "rounds.h"

MEASURED UNPROBED static void plain(void) {
    WORK();
}

MEASURED static void probed(void) {
    WORK();
}

MEASURED UNPROBED static void call_plain(long turns) {
    for (long turn = 0; turn < turns; turn++) {
        plain();
    }
}

MEASURED UNPROBED static void call_probed(long turns) {
    for (long turn = 0; turn < turns; turn++) {
        probed();
    }
}

int main(int count, char **arguments) {
    if (count != 2) {
        return 2;
    }
    const long rounds = strtol(arguments[1], NULL, 10);
    Contender contenders[] = {{"bare", call_plain, 0}, {"call", call_probed, 0}};
    race(contenders, sizeof contenders / sizeof *contenders, rounds);
    printf("calls %ld\n", rounds * TURNS);
    return 0;
}
