/* libc changes the user and groups of the threads that it knows, and the walker thread is not one.
 */
#include <errno.h>

#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/walker_thread.h"

static int pass_on(int result) {
    const int error = errno;
    if (result == 0) {
        walker_thread_renew();
    }
    errno = error;
    return result;
}

WRAPPER int setuid(uid_t user) {
    return pass_on(next()->setuid(user));
}

WRAPPER int seteuid(uid_t effective) {
    return pass_on(next()->seteuid(effective));
}

WRAPPER int setreuid(uid_t real, uid_t effective) {
    return pass_on(next()->setreuid(real, effective));
}

WRAPPER int setresuid(uid_t real, uid_t effective, uid_t saved) {
    return pass_on(next()->setresuid(real, effective, saved));
}

WRAPPER int setgid(gid_t group) {
    return pass_on(next()->setgid(group));
}

WRAPPER int setegid(gid_t effective) {
    return pass_on(next()->setegid(effective));
}

WRAPPER int setregid(gid_t real, gid_t effective) {
    return pass_on(next()->setregid(real, effective));
}

WRAPPER int setresgid(gid_t real, gid_t effective, gid_t saved) {
    return pass_on(next()->setresgid(real, effective, saved));
}

WRAPPER int setgroups(size_t count, const gid_t *groups) {
    return pass_on(next()->setgroups(count, groups));
}

/* The kernel refuses some namespaces to a process that has two threads. */
WRAPPER int unshare(int flags) {
    walker_thread_pause();
    const int result = next()->unshare(flags);
    walker_thread_end_pause();
    return result;
}

WRAPPER int setns(int fd, int type) {
    walker_thread_pause();
    const int result = next()->setns(fd, type);
    walker_thread_end_pause();
    return result;
}
