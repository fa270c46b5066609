#include "top/console.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "model/numbers.h"

enum {
    KEPT_OUTPUT = 16 << 20, /* at least; at twice this, the older half goes */
    SHOWN_OUTPUT = 1 << 20, /* so that a line without an end costs no more to find */
    LONGEST_LINE = 2048,    /* more than any screen shows */
    TAB_WIDTH = 8,
    ESCAPE = 033
};

bool console_open(Console *console, int terminal, Error *error) {
    struct termios modes;
    *console = (Console){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (tcgetattr(terminal, &modes) != 0 ||
        openpty(&console->ours, &console->programs, NULL, &modes, NULL) != 0) {
        return FAIL(error, "cannot make a terminal for the program: %s", strerror(errno));
    }
    fcntl(console->ours, F_SETFD, FD_CLOEXEC);
    fcntl(console->programs, F_SETFD, FD_CLOEXEC);
    fcntl(console->ours, F_SETFL, O_NONBLOCK);
    console_resize(console, terminal);
    return true;
}

/* Returns how much there was. */
static size_t read_some(Console *console) {
    char buffer[BUFSIZ];
    Bytes *output = &console->output;
    pthread_mutex_lock(&console->lock);
    const ssize_t result = read(console->ours, buffer, sizeof buffer);
    const size_t size = result > 0 ? (size_t)result : 0;
    if (output->count >= (size_t)2 * KEPT_OUTPUT) {
        output->count -= KEPT_OUTPUT;
        console->dropped += KEPT_OUTPUT;
        memmove(output->items, output->items + KEPT_OUTPUT, output->count);
    }
    bytes_append(output, buffer, size);
    pthread_mutex_unlock(&console->lock);
    return size;
}

static void *read_all(void *context) {
    Console *console = context;
    struct pollfd events[] = {{console->stop, POLLIN, 0}, {console->ours, POLLIN, 0}};
    while (poll(events, COUNT_OF(events), -1) > 0 && !events[0].revents) {
        read_some(console);
    }
    return NULL;
}

void console_listen(Console *console) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    console->stop = eventfd(0, EFD_CLOEXEC);
    console->has_reader =
        console->stop >= 0 && pthread_create(&console->reader, NULL, read_all, console) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void console_resize(const Console *console, int terminal) {
    struct winsize size;
    if (ioctl(terminal, TIOCGWINSZ, &size) == 0) {
        ioctl(console->ours, TIOCSWINSZ, &size);
    }
}

bool console_type(const Console *console, char key) {
    return write(console->ours, &key, 1) == 1;
}

size_t console_size(Console *console) {
    pthread_mutex_lock(&console->lock);
    const size_t size = console->dropped + console->output.count;
    pthread_mutex_unlock(&console->lock);
    return size;
}

/* Returns the last byte of the sequence that starts at `at`, by ECMA-48. */
static const char *skip_sequence(const char *at, const char *end) {
    const int kind = ++at < end ? *at : 0;
    if (kind == ']') {
        while (at < end && *at != '\a' && !(*at == '\\' && at[-1] == ESCAPE)) {
            at++;
        }
        return at;
    }
    at += kind == '[';
    while (at < end && *at < (kind == '[' ? '@' : '0')) {
        at++;
    }
    return at;
}

/* A line that goes back to its start, as a progress bar does, is what it wrote last. */
static char *make_plain(const char *at, const char *end) {
    Bytes line = {0};
    bool has_returned = false;
    bytes_append_text(&line, "");
    for (; at < end; at++) {
        if (*at == ESCAPE) {
            at = skip_sequence(at, end);
        } else if (*at == '\r') {
            has_returned = true;
        } else if (*at == '\b') {
            line.count -= line.count > 0;
        } else if (*at != '\a' && (has_returned || line.count < LONGEST_LINE)) {
            line.count = has_returned ? 0 : line.count;
            has_returned = false;
            bytes_append(&line, *at == '\t' ? "        " : at,
                         *at == '\t' ? TAB_WIDTH - line.count % TAB_WIDTH : 1);
        }
    }
    line.items[line.count] = '\0';
    return line.items;
}

Strings console_tail(Console *console, size_t size, size_t count) {
    Strings lines = {0};
    pthread_mutex_lock(&console->lock);
    if (size > console->dropped) {
        const size_t kept = size - console->dropped;
        const char *end = console->output.items + kept;
        const char *first = end - (kept < SHOWN_OUTPUT ? kept : SHOWN_OUTPUT);
        for (end -= end[-1] == '\n'; end && lines.count < count;) {
            const char *newline = memrchr(first, '\n', (size_t)(end - first));
            ARRAY_PUSH(&lines, make_plain(newline ? newline + 1 : first, end));
            end = newline;
        }
    }
    pthread_mutex_unlock(&console->lock);
    return lines;
}

void console_close(Console *console, FILE *terminal) {
    if (console->has_reader) {
        eventfd_write(console->stop, 1);
        pthread_join(console->reader, NULL);
        close(console->stop);
    }
    size_t rest = 0; /* a process that has outlived the program may never stop writing */
    for (size_t size = 1; size > 0 && rest < SHOWN_OUTPUT; rest += size) {
        size = read_some(console);
    }
    if (console->dropped > 0) {
        fprintf(terminal, "seam: the first %s of the program's output were not kept\n",
                number_size((int64_t)console->dropped).text);
    }
    fwrite(console->output.items, 1, console->output.count, terminal);
    fflush(terminal);
    ARRAY_FREE(&console->output);
    close(console->ours);
    close(console->programs);
}
