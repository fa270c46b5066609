#include "session/launch.h"

#include <sys/wait.h>

#include "unit.h"

TEST(a_command_that_cannot_go_on_still_waits_for_its_program) {
    char *command[] = {"sh", "-c", "sleep 0.05; exit 3", NULL};
    const Launch launch = {.path = "/bin/sh", .command = command, .library = "", .recording = ""};
    Child child;
    Error error;
    assert_true(child_start(&child, &launch, &error));
    child_await_running();
    assert_int_equal(WEXITSTATUS(child.status), 3);
    child_await_running();
    child_release(&child);
}

RUN_TESTS(T(a_command_that_cannot_go_on_still_waits_for_its_program))
