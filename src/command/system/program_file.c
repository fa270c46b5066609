#include "system/program_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "system/mapped_file.h"

#define SCRIPT_CURE "; to profile a script, name its interpreter first"

/* Zero, or the errno that exec would give. */
static int check_runnable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0) {
        return errno;
    }
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

static char *search_path(const char *directory, const char *command, Error *error) {
    const char *search = getenv("PATH");
    OWNED_STRING copy = memory_format("%s", search ? search : "/bin:/usr/bin");
    int cause = 0;
    for (char *rest = copy; rest && command[0];) {
        OWNED_STRING folder = path_join(directory, strsep(&rest, ":"));
        OWNED_STRING path = memory_format("%s/%s", folder[0] ? folder : ".", command);
        const int result = check_runnable(path);
        if (result == 0) {
            return memory_format("%s", path);
        }
        cause = result == EACCES && access(path, F_OK) == 0 ? result : cause;
    }
    if (cause) {
        error_format(error, "cannot run %s: %s", command, strerror(cause));
    } else if (check_runnable(command) == 0) {
        error_format(error, "%s: command not found (for the file here, write ./%s)", command,
                     command);
    } else if (check_runnable(command) == EACCES) {
        error_format(error, "%s: command not found" SCRIPT_CURE, command);
    } else {
        error_format(error, "%s: command not found", command);
    }
    return NULL;
}

char *program_find(const char *directory, const char *command, Error *error) {
    if (!strchr(command, '/')) {
        return search_path(directory, command, error);
    }
    OWNED_STRING path = directory[0] ? path_join(directory, command) : memory_format("%s", command);
    const int cause = check_runnable(path);
    if (cause) {
        error_format(error, "cannot run %s: %s%s", command, strerror(cause),
                     cause == EACCES && program_is_script(path) ? SCRIPT_CURE : "");
    }
    return cause ? NULL : memory_format("%s", path);
}

bool program_refuses_recorder(const char *path, const SeamAdapter *const *adapters) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        return false;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    bool refuses = false;
    for (; elf_kind(elf) == ELF_K_ELF && *adapters && !refuses; adapters++) {
        refuses = (*adapters)->refusing_section &&
                  elf_section_named(elf, (*adapters)->refusing_section).sh_name;
    }
    elf_end(elf);
    close(fd);
    return refuses;
}

Obstacle program_obstacle(const char *path, char *const argv[],
                          const SeamAdapter *const *adapters) {
    LoaderCache cache = 0;
    const Obstacle obstacle = loader_check(AT_FDCWD, path, argv, &cache);
    return !obstacle && program_refuses_recorder(path, adapters) ? OBSTACLE_RUNTIME : obstacle;
}

/* With or without a version after it, as in zsh-5.9. */
static bool is_shell_name(const char *path, const SeamAdapter *const *adapters) {
    const char *name = path_base(path);
    for (; *adapters; adapters++) {
        const SeamLanguage *language = (*adapters)->language;
        for (const char *const *shell = language ? language->shells : NULL; shell && *shell;
             shell++) {
            const size_t length = strlen(*shell);
            if (strncmp(name, *shell, length) == 0 &&
                !name[length + strspn(name + length, "-.0123456789")]) {
                return true;
            }
        }
    }
    return false;
}

enum { FIRST_LINE_SIZE = 256 }; /* the kernel reads no more of a script */

static bool read_script(const char *path, char line[FIRST_LINE_SIZE]) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    memset(line, 0, FIRST_LINE_SIZE);
    const bool is_read = fd >= 0 && read(fd, line, FIRST_LINE_SIZE - 1) > 0;
    if (fd >= 0) {
        close(fd);
    }
    return is_read && memcmp(line, ELFMAG, SELFMAG) != 0;
}

bool program_is_script(const char *path) {
    char line[FIRST_LINE_SIZE];
    return read_script(path, line);
}

bool program_runs_commands(const char *path, const SeamAdapter *const *adapters) {
    char line[FIRST_LINE_SIZE];
    if (!read_script(path, line)) {
        return is_shell_name(path, adapters);
    }
    if (strncmp(line, "#!", 2) != 0) {
        return true; /* execvp gives it to sh */
    }
    char *rest = NULL;
    line[strcspn(line, "\r\n")] = '\0';
    const char *word = strtok_r(line + 2, " \t", &rest);
    while (word && (strcmp(path_base(word), "env") == 0 || word[0] == '-' || strchr(word, '='))) {
        word = strtok_r(NULL, " \t", &rest);
    }
    return word && is_shell_name(word, adapters);
}
