/* Generates code, and announces it through the API, a perf map or a jitdump: generator CASE HOW */
#include <fcntl.h>
#include <seam/runtime.h>
#include <sys/mman.h>
#include <unistd.h>

#include "program.h"

enum { ARENA_SIZE = 64 << 20, SLOT = 32, TURNS = 200000 };

/* Counts rdi down to zero, in a frame: the loop is at offsets 4 to 8. */
static const char counter[] = "\x55\x48\x89\xe5\x48\xff\xcf\x75\xfb\x5d\xc3";
/* Calls rsi with a stray frame pointer, from a frame of four words that has the true one first. */
static const char frameless[] = "\x55\x48\x83\xec\x10\x31\xed\xff\xd6\x48\x83\xc4\x10\x5d\xc3";

typedef void Generated(long turns, void *callee);

static enum { BY_API, BY_MAP, BY_DUMP } how;
static FILE *file;
static char *arena;
static uint64_t code_index;

static void put(const void *bytes, size_t size) {
    CHECK(fwrite(bytes, 1, size, file) == size);
}

static void put_head(uint32_t type, size_t body_size) {
    put((uint32_t[]){type, 16 + body_size}, 8);
    put(&(int64_t){seam_now()}, 8);
}

static void open_announcements(const char *word) {
    char path[64];
    how = strcmp(word, "map") == 0 ? BY_MAP : strcmp(word, "dump") == 0 ? BY_DUMP : BY_API;
    arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0);
    snprintf(path, sizeof path, how == BY_MAP ? "/tmp/perf-%d.map" : "jit-%d.dump", getpid());
    file = how == BY_API ? NULL : fopen(path, "w+");
    CHECK(arena != MAP_FAILED && (file || how == BY_API));
    if (strcmp(word, "nothing") == 0) {
        how = BY_MAP;
        CHECK((file = fopen("/dev/null", "w")) != NULL);
    } else if (file) {
        puts(path);
        fflush(stdout);
    }
    if (how == BY_DUMP) {
        put((uint32_t[]){0x4a695444, 1, 40, 62, 0, getpid()}, 24);
        put((uint64_t[]){seam_now(), 0}, 16);
        CHECK(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) != MAP_FAILED);
    }
}

static SeamFunction define(const char *name) {
    return seam_function_define(
        &(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo), .name = name, .file = "made.src"});
}

/* The loop is on line 7, between lines 6 and 8. */
static void dump_code(const char *at, const char *name) {
    static const char source[] = "made.src";
    static const uint32_t offsets[] = {0, 4, 9};
    put_head(2, 16 + 3 * (16 + sizeof source));
    put((uint64_t[]){(uintptr_t)at, 3}, 16);
    for (uint32_t i = 0; i < 3; i++) {
        put(&(uint64_t){(uintptr_t)at + offsets[i]}, 8);
        put((uint32_t[]){6 + i, 0}, 8);
        put(source, sizeof source);
    }
    put_head(0, 40 + strlen(name) + 1 + sizeof counter);
    put((uint32_t[]){getpid(), gettid()}, 8);
    put((uint64_t[]){(uintptr_t)at, (uintptr_t)at, sizeof counter, ++code_index}, 32);
    put(name, strlen(name) + 1);
    put(counter, sizeof counter);
}

static void load(char *at, const char *name) {
    memcpy(at, counter, sizeof counter);
    if (how == BY_MAP) {
        fprintf(file, "%lx %zx %s\n", (uintptr_t)at, sizeof counter, name);
    } else if (how == BY_DUMP) {
        dump_code(at, name);
    } else {
        const SeamCodePlace places[] = {{0, 0, 6, 0}, {4, 0, 7, 1}, {9, 0, 8, 2}};
        seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                       .start = (uintptr_t)at,
                                       .length = sizeof counter,
                                       .function = define(name),
                                       .places = places,
                                       .place_count = 3});
    }
}

static void move(char *from, char *to) {
    memcpy(to, from, sizeof counter);
    if (how == BY_DUMP) {
        put_head(1, 48);
        put((uint32_t[]){getpid(), gettid()}, 8);
        put((uint64_t[]){(uintptr_t)to, (uintptr_t)from, (uintptr_t)to, sizeof counter, code_index},
            40);
    } else {
        seam_code_move((uintptr_t)from, (uintptr_t)to);
    }
}

static OPAQUE void spin(const char *code, int milliseconds) {
    fflush(file);
    for (const int64_t end = cpu_now() + milliseconds * INT64_C(1000000); cpu_now() < end;) {
        ((Generated *)code)(TURNS, arena);
    }
}

static void reuse(char **argv) {
    (void)argv;
    load(arena, "first tenant");
    spin(arena, 100);
    load(arena, "second tenant");
    spin(arena, 200);
}

static void moving(char **argv) {
    (void)argv;
    load(arena + SLOT, "stayer");
    spin(arena + SLOT, 100);
    load(arena, "mover");
    spin(arena, 100);
    move(arena, arena + SLOT);
    spin(arena + SLOT, 100);
    spin(arena, 100); /* which is nobody's now */
}

static void forking(char **argv) {
    (void)argv;
    load(arena, "inherited");
    fflush(file);
    const pid_t child = fork();
    if (child == 0) {
        spin(arena, 200);
        _exit(0);
    }
    usleep(30000); /* a map's times are coarse */
    load(arena, "parents own");
    spin(arena, 100);
    await_success(child);
}

static void inlining(char **argv) {
    (void)argv;
    const SeamFunction inner = define("inner");
    const SeamCodePlace places[] = {{4, 0, 3, 10}, {4, inner, 20, 2}, {9, 0, 4, 11}};
    memcpy(arena, counter, sizeof counter);
    spin(arena, 100);
    seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                   .start = (uintptr_t)arena,
                                   .length = sizeof counter,
                                   .function = define("outer"),
                                   .flags = SEAM_CODE_LATE,
                                   .places = places,
                                   .place_count = 3});
    spin(arena, 100);
    seam_code_unload((uintptr_t)arena);
    spin(arena, 100);
}

static bool unwind_frameless(const SeamWalk *walk, SeamCaller *caller, void *code) {
    enum { RBP = 1, CALL_START = 7, CALL_END = 9 };
    const SeamNativeFrame *frame = &walk->native[walk->native_count - 1];
    const uintptr_t offset = frame->pc - (uintptr_t)code;
    caller->sp = frame->sp + 32;
    caller->saved_at[RBP] = caller->sp - 16;
    return offset >= CALL_START && offset <= CALL_END &&
           walk->memory->read(walk->memory, caller->sp - 8, &caller->return_address, 8);
}

static void own_unwinder(char **argv) {
    (void)argv;
    char *code = memcpy(arena + SLOT, frameless, sizeof frameless);
    seam_runtime_register(&(SeamRuntimeInfo){
        .size = sizeof(SeamRuntimeInfo), .unwind = unwind_frameless, .context = code});
    seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                   .start = (uintptr_t)code,
                                   .length = sizeof frameless,
                                   .function = define("frameless")});
    load(arena, "leaf");
    spin(code, 200);
}

/* Puts the bytes that argv[3] gives in hexadecimal into the file, and with argv[4] more code. */
static void damaged(char **argv) {
    load(arena, "before");
    for (const char *digits = argv[3]; digits[0] && digits[1]; digits += 2) {
        fputc((int)strtol((char[]){digits[0], digits[1], 0}, NULL, 16), file);
    }
    if (argv[4]) {
        load(arena + SLOT, "after");
        spin(arena + SLOT, 100);
    }
    spin(arena, 100);
}

static void given_away(char **argv) {
    load(arena, "planted");
    CHECK(fchown(fileno(file), (uid_t)strtol(argv[3], NULL, 10), (gid_t)-1) == 0);
    spin(arena, 100);
}

static void many(char **argv) {
    const long count = strtol(argv[3], NULL, 10);
    char name[32];
    for (long i = 0; i < count && i < ARENA_SIZE / SLOT; i++) {
        snprintf(name, sizeof name, "function_%ld", i);
        load(arena + i * SLOT, name);
    }
    for (long i = 0; i < 50; i++) {
        spin(arena + i * (count / 50) * SLOT, 2);
    }
}

static void measures(char **argv) {
    (void)argv;
    for (int i = 1; i <= 3; i++) {
        seam_measure(&(SeamMeasure){.size = sizeof(SeamMeasure),
                                    .name = "sweep",
                                    .kind = SEAM_MEASURE_PHASE,
                                    .layer = SEAM_LAYER_GC,
                                    .value = i * 1000});
        seam_measure(&(SeamMeasure){.size = sizeof(SeamMeasure),
                                    .name = "bailouts",
                                    .kind = SEAM_MEASURE_EVENT,
                                    .count = i});
        seam_measure(&(SeamMeasure){.size = sizeof(SeamMeasure),
                                    .name = "heap bytes",
                                    .kind = SEAM_MEASURE_GAUGE,
                                    .value = i == 2 ? 900 : i * 100});
    }
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(reuse),      CASE(moving),       CASE(forking),
                                 CASE(inlining),   CASE(own_unwinder), CASE(damaged),
                                 CASE(given_away), CASE(many),         CASE(measures)};
    CHECK(argc > 2);
    open_announcements(argv[2]);
    return RUN_CASE(cases, argv);
}
