#include "loader/loader.h"

#include <fcntl.h>
#include <paths.h>
#include <seam/runtime.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "loader/executable.h"
#include "syscall/syscall.h"

#define ANY_GLIBC "GLIBC_PRIVATE"

enum {
    MOST_SCRIPTS = 5,     /* the kernel follows no more "#!" lines */
    FIRST_LINE_SIZE = 256 /* and reads no more of one */
};

static bool find_file(int directory, const char *path, struct stat *status) {
    return SYSCALL(newfstatat, directory, (long)path, (long)status, 0) == 0 &&
           S_ISREG(status->st_mode);
}

static bool may_run(int directory, const char *path, struct stat *status) {
    return find_file(directory, path, status) &&
           SYSCALL(faccessat, directory, (long)path, X_OK) == 0;
}

/* The loader of such a program ignores LD_PRELOAD. */
static Obstacle check_privileges(const struct stat *status, int fd) {
    if ((status->st_mode & S_ISUID) && status->st_uid != (uid_t)SYSCALL(getuid, 0)) {
        return OBSTACLE_SETUID;
    }
    if ((status->st_mode & S_ISGID) && status->st_gid != (gid_t)SYSCALL(getgid, 0)) {
        return OBSTACLE_SETGID;
    }
    return SYSCALL(getuid, 0) != 0 && SYSCALL(fgetxattr, fd, (long)"security.capability") > 0
               ? OBSTACLE_CAPABILITIES
               : OBSTACLE_NONE;
}

static Obstacle check_loader(const Executable *loader) {
    if (!executable_is_native(loader)) {
        return OBSTACLE_OTHER_PROCESSOR;
    }
    if (executable_has_string(loader, LOADER_NEEDED_STRING)) {
        return OBSTACLE_NONE;
    }
    return executable_has_string(loader, ANY_GLIBC) ? OBSTACLE_OLD_GLIBC : OBSTACLE_OTHER_LIBC;
}

/* Any change to a file changes the time of its status. */
static uint64_t identify(const struct stat *status) {
    const uint64_t file = seam_key_add(seam_key_add(0, status->st_dev), status->st_ino);
    return seam_key_add(seam_key_add(file, (uint64_t)status->st_ctim.tv_sec),
                        (uint64_t)status->st_ctim.tv_nsec);
}

static Obstacle check_interpreter(int directory, const Executable *program,
                                  const Elf64_Phdr *segment, LoaderCache *cache) {
    enum { LONGEST_PATH = 512 }; /* the caller's stack may be small */
    char path[LONGEST_PATH] = {0};
    Executable loader;
    struct stat status;
    if (segment->p_filesz >= sizeof path ||
        !executable_read(program, segment->p_offset, path, segment->p_filesz)) {
        return OBSTACLE_UNREADABLE;
    }
    if (!find_file(directory, path, &status)) {
        return OBSTACLE_NO_FILE;
    }
    if (*cache == identify(&status)) {
        return OBSTACLE_NONE;
    }
    if (!executable_open(&loader, directory, path)) {
        return OBSTACLE_UNREADABLE;
    }
    const Obstacle obstacle = check_loader(&loader);
    executable_close(&loader);
    if (obstacle == OBSTACLE_NONE) {
        *cache = identify(&status);
    }
    return obstacle;
}

static bool is_one_of(const char *word, const char *const *list) {
    while (*list && strcmp(word, *list) != 0) {
        list++;
    }
    return *list != NULL;
}

/* The program that `ld.so [OPTION...] PROGRAM` runs, or NULL if it runs none. */
static const char *loaded_program(char *const argv[]) {
    static const char *const printing[] = {
        "--list", "--verify", "--list-tunables", "--help", "--list-diagnostics", "--version", NULL};
    static const char *const without_value[] = {"--inhibit-cache", "--", NULL};
    char *const *word = argv[0] ? argv + 1 : argv;
    for (; *word && strncmp(*word, "--", 2) == 0; word++) {
        if (is_one_of(*word, printing)) {
            return NULL;
        }
        word += word[1] && !is_one_of(*word, without_value);
    }
    return *word;
}

/* glibc's loader hands a static program to the kernel, with the environment as it is. */
static Obstacle check_loaded_program(int directory, const char *path) {
    Executable program;
    Elf64_Phdr segment;
    struct stat status;
    if (!find_file(directory, path, &status) || !executable_open(&program, directory, path)) {
        return OBSTACLE_UNREADABLE;
    }
    const bool is_dynamic =
        executable_is_native(&program) && executable_segment(&program, PT_INTERP, &segment);
    executable_close(&program);
    return is_dynamic ? OBSTACLE_NONE : OBSTACLE_STATIC;
}

static Obstacle check_elf(int directory, const Executable *file, char *const argv[],
                          LoaderCache *cache) {
    Elf64_Phdr segment;
    if (!executable_is_native(file)) {
        /* ldd tries each loader in turn. */
        const bool only_prints =
            argv && argv[0] && strstr(argv[0], "/ld-") && !loaded_program(argv);
        return only_prints ? OBSTACLE_ONLY_PRINTS : OBSTACLE_OTHER_PROCESSOR;
    }
    if (executable_segment(file, PT_INTERP, &segment)) {
        return check_interpreter(directory, file, &segment, cache);
    }
    if (!executable_has_soname(file)) {
        return OBSTACLE_STATIC;
    }
    const char *program = argv ? loaded_program(argv) : "";
    const Obstacle obstacle = program ? check_loader(file) : OBSTACLE_ONLY_PRINTS;
    return obstacle ? obstacle : check_loaded_program(directory, program);
}

/* Returns false for a format that only binfmt_misc can know. Other text goes to sh, by execvp. */
static bool find_interpreter(Executable *script, char interpreter[FIRST_LINE_SIZE]) {
    if (strncmp(script->head, "#!", 2) != 0) {
        stpcpy(interpreter, _PATH_BSHELL);
        const size_t first_line = strnlen(script->head, script->head_size);
        return first_line == script->head_size || memchr(script->head, '\n', first_line);
    }
    script->head[FIRST_LINE_SIZE] = '\0';
    char *name = script->head + 2 + strspn(script->head + 2, " \t");
    name[strcspn(name, " \t\n")] = '\0';
    stpcpy(interpreter, name[0] ? name : _PATH_BSHELL);
    return true;
}

Obstacle loader_check(int directory, const char *path, char *const argv[], LoaderCache *cache) {
    char interpreter[FIRST_LINE_SIZE];
    Executable file;
    struct stat status;
    for (int scripts = 0; scripts <= MOST_SCRIPTS && may_run(directory, path, &status); scripts++) {
        if (!executable_open(&file, directory, path)) {
            const Obstacle obstacle = check_privileges(&status, -1);
            return obstacle ? obstacle : OBSTACLE_UNREADABLE;
        }
        if (executable_is_elf(&file)) {
            Obstacle obstacle = check_privileges(&status, file.fd);
            obstacle =
                obstacle ? obstacle : check_elf(directory, &file, scripts ? NULL : argv, cache);
            executable_close(&file);
            return obstacle;
        }
        executable_close(&file);
        if (!find_interpreter(&file, interpreter)) {
            return OBSTACLE_UNREADABLE;
        }
        path = interpreter;
    }
    return OBSTACLE_NO_FILE;
}

/* execvp passes over a file whose interpreter is missing, as it does over one that is not there. */
Obstacle loader_search(int directory, const char *search, const char *command, char *const argv[],
                       LoaderCache *cache, char found[PATH_MAX]) {
    const size_t command_size = strnlen(command, PATH_MAX - 1);
    const bool is_path = strchr(command, '/');
    for (const char *folder = search ? search : "/bin:/usr/bin"; folder && !is_path;) {
        const size_t size = strcspn(folder, ":");
        if (size + command_size + sizeof "./" <= PATH_MAX) {
            stpcpy(stpcpy(mempcpy(found, folder, size), size ? "/" : "./"), command);
            const Obstacle obstacle = loader_check(directory, found, argv, cache);
            if (obstacle != OBSTACLE_NO_FILE) {
                return obstacle;
            }
        }
        folder = folder[size] ? folder + size + 1 : NULL;
    }
    *(char *)mempcpy(found, command, command_size) = '\0';
    return is_path ? loader_check(directory, command, argv, cache) : OBSTACLE_NO_FILE;
}
