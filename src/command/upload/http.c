#include "upload/http.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "system/program_file.h"

/* curl's files are in memory, where other users cannot see a password as they can an argument. */
enum { SETTINGS, BODY, REPLY, STATUS, COMPLAINTS, FILE_COUNT };

enum { MAX_REPLY_SIZE = 1 << 20, QUOTED_SIZE = 300 };

bool http_check(Error *error) {
    OWNED_STRING path = program_find("", "curl", error);
    return path || FAIL(error, "uploading needs the program curl, which is not on the PATH");
}

static bool add_setting(Bytes *settings, const char *name, const char *value, Error *error) {
    if (strpbrk(value, "\r\n")) {
        return FAIL(error, "the tenant or the credentials have a line break in them");
    }
    bytes_format(settings, "%s = \"", name);
    for (const char *letter = value; *letter; letter++) {
        bytes_format(settings, "%s%c", strchr("\"\\", *letter) ? "\\" : "", *letter);
    }
    bytes_append_text(settings, "\"\n");
    return true;
}

static bool write_settings(const HttpRequest *request, const int *files, Error *error) {
    OWNED_STRING login = memory_format("%s:%s", request->user ? request->user : "",
                                       request->password ? request->password : "");
    Bytes settings = {0};
    bytes_format(&settings,
                 "silent\nshow-error\ngloboff\nretry = 5\nretry-connrefused\nretry-max-time = 45\n"
                 "max-time = 30\nmax-filesize = %d\nwrite-out = %%{http_code}\n"
                 "user-agent = seam/" SEAM_VERSION "\n"
                 "data-binary = @/proc/self/fd/%d\noutput = /proc/self/fd/%d\n",
                 MAX_REPLY_SIZE, files[BODY], files[REPLY]);
    bool is_valid = add_setting(&settings, "url", request->url, error) &&
                    (!request->user || add_setting(&settings, "user", login, error)) &&
                    (request->user || !request->token ||
                     add_setting(&settings, "oauth2-bearer", request->token, error));
    for (const char *const *header = request->headers; is_valid && *header; header++) {
        is_valid = add_setting(&settings, "header", *header, error);
    }
    is_valid = is_valid && (pwrite(files[SETTINGS], settings.items, settings.count, 0) ==
                                (ssize_t)settings.count ||
                            FAIL(error, "cannot write curl's settings: %s", strerror(errno)));
    ARRAY_FREE(&settings);
    return is_valid;
}

static bool run_curl(const int *files, int *status, Error *error) {
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, files[SETTINGS], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files[STATUS], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files[COMPLAINTS], STDERR_FILENO);
    const int cause = posix_spawnp(&pid, "curl", &actions, NULL,
                                   (char *[]){"curl", "--disable", "--config", "-", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause != 0 || waitpid(pid, status, 0) != pid) {
        return FAIL(error, "cannot run curl: %s", strerror(cause ? cause : errno));
    }
    return true;
}

/* The first line of one of curl's files. */
static void read_line(int file, char line[QUOTED_SIZE]) {
    const ssize_t size = pread(file, line, QUOTED_SIZE - 1, 0);
    line[size > 0 ? size : 0] = 0;
    line[strcspn(line, "\r\n")] = 0;
}

static bool judge_reply(const int *files, int status, Error *error) {
    char code[QUOTED_SIZE];
    char text[QUOTED_SIZE];
    read_line(files[STATUS], code);
    read_line(files[status == 0 ? REPLY : COMPLAINTS], text);
    if (status != 0) {
        return FAIL(error, "%s", text[0] ? text : "curl was killed");
    }
    return code[0] == '2' ||
           FAIL(error, "the server answered %s%s%s", code, text[0] ? ": " : "", text);
}

bool http_post(const HttpRequest *request, Error *error) {
    int files[FILE_COUNT];
    int status = 0;
    bool is_ready = true;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        files[i] = memfd_create("seam-upload", 0);
        is_ready &= files[i] >= 0;
    }
    is_ready = is_ready && write(files[BODY], request->body->items, request->body->count) ==
                               (ssize_t)request->body->count;
    const bool is_sent =
        (is_ready || FAIL(error, "cannot make a file in memory: %s", strerror(errno))) &&
        write_settings(request, files, error) && run_curl(files, &status, error) &&
        judge_reply(files, status, error);
    for (size_t i = 0; i < FILE_COUNT; i++) {
        close(files[i]);
    }
    return is_sent;
}
