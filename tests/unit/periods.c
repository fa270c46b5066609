#include "assemble/assemble.h"
#include "base/clock.h"
#include "capture/period.h"
#include "unit.h"
#include "wire/code.h"

enum { SERVICE_PROCESS = 1, SERVICE_THREAD = 2, SERVICE_PID = 100, JOBS_PER_PERIOD = 20 };

#define PERIOD SECOND
#define STARTUP (3 * MILLISECOND)

typedef struct World {
    Capture capture;
    WireId last_id;
    Ended ended;
    bool has_swept;
    int64_t cpu_time; /* all that has been sent */
} World;

static void send_record(World *world, WireType type, const void *body, size_t size,
                        const char *text) {
    const char *const strings[WIRE_MAX_STRINGS] = {text};
    capture_send(&world->capture, type, body, size, strings, WIRE_MAX_STRINGS);
    assert_int_equal(world->capture.period.damaged_lanes, 0);
}

#define SEND_NAMED(world, type, name, Type, ...) \
    send_record(world, type, &(Type){__VA_ARGS__}, sizeof(Type), name)
#define SEND(world, type, ...) SEND_NAMED(world, type, NULL, __VA_ARGS__)

/* Returns its thread. */
static WireId start_process(World *world, int32_t pid, int64_t time) {
    const WireId process = ++world->last_id;
    SEND(world, WIRE_PROCESS, WireProcess, .id = process, .pid = pid, .parent_pid = SERVICE_PID,
         .time = time);
    SEND(world, WIRE_THREAD, WireThread, .id = ++world->last_id, .pid = pid, .tid = pid,
         .timer = WIRE_TIMER_PERF, .time = time, .cpu_clock = STARTUP);
    world->cpu_time += STARTUP;
    return world->last_id;
}

static void add_sample(World *world, WireId thread, int64_t time, uint64_t pc) {
    const WireSample sample = {
        .thread = thread, .native_count = 1, .time = time, .weight = MILLISECOND, .count = 1};
    capture_add_sample(&world->capture, 0, &sample,
                       &(WireNativeFrame){.pc = pc, .function_offset = WIRE_NO_FUNCTION},
                       (WireLinks){0});
    world->cpu_time += MILLISECOND;
}

/* Some of what a period sends is from before its start, or after its end. */
static void live_period(World *world, uint64_t *seed) {
    for (int i = 0; i < JOBS_PER_PERIOD; i++) {
        const int64_t time =
            world->ended.end + (int64_t)random_below(seed, 13) * PERIOD / 10 - PERIOD / 10;
        const WireId job = start_process(world, SERVICE_PID + (int32_t)world->last_id, time);
        add_sample(world, job, time + PERIOD / 20, job);
        SEND(world, WIRE_REMAINDER, WireRemainder, .time = time + PERIOD / 10, .thread = job,
             .cpu_clock = STARTUP + 3 * MILLISECOND, .user = 2 * MILLISECOND);
        world->cpu_time += 2 * MILLISECOND;
        add_sample(world, SERVICE_THREAD, time, job);
    }
}

static void end_period(World *world, WireId last_earlier_id) {
    world->ended = (Ended){world->ended.end, world->ended.end + PERIOD, last_earlier_id,
                           .may_sweep = true, .follows_sweep = world->has_swept};
    world->has_swept = period_begin_next(&world->capture, &(Waits){0}, &world->ended);
}

static void start_service(World *world) {
    *world = (World){.ended.end = PERIOD};
    capture_init(&world->capture);
    start_process(world, SERVICE_PID, PERIOD);
}

/* What is later than `end` is left out, unless that is zero. */
static Profile assemble(const World *world, int64_t end) {
    Profile profile;
    profile_init(&profile);
    assemble_profile(&world->capture,
                     &(AssembleOptions){.adapters = (const SeamAdapter *const[]){NULL},
                                        .start = world->ended.end,
                                        .end = end,
                                        .period = MILLISECOND},
                     &profile);
    return profile;
}

static int64_t assembled_total(const World *world, int64_t end) {
    Profile profile = assemble(world, end);
    int64_t total = 0;
    ARRAY_EACH(entry, &profile.datasets.items[0].entries)
        total += entry->value;
    profile_free(&profile);
    return total;
}

TEST(idle_functions_go_if_only_the_cache_had_their_handles) {
    enum { PERIODS = 10, NEW_FUNCTIONS = 3000 };
    World world;
    start_service(&world);
    const WireId kept = ++world.last_id;
    const WireId used = ++world.last_id;
    SEND_NAMED(&world, WIRE_FUNCTION, "kept", WireFunction, .id = kept);
    SEND_NAMED(&world, WIRE_FUNCTION, "used", WireFunction, .id = used, .is_cached = true);
    for (int period = 0; period < PERIODS; period++) {
        const WireId last_id = world.last_id;
        for (int i = 0; i < NEW_FUNCTIONS; i++) {
            SEND_NAMED(&world, WIRE_FUNCTION, "brief", WireFunction, .id = ++world.last_id,
                       .is_cached = true);
        }
        add_sample(&world, SERVICE_THREAD, world.ended.end + 1, 1);
        ARRAY_PUSH(&world.capture.period.tree_nodes,
                   (RawTreeNode){.thread = SERVICE_THREAD, .node.function = used});
        end_period(&world, last_id);
    }
    const Interner *functions = &world.capture.definitions.functions;
    assert_in_range(interner_count(functions), NEW_FUNCTIONS, 3 * NEW_FUNCTIONS);
    assert_true(ids_have(functions, kept) && ids_have(functions, used));
    capture_free(&world.capture);
}

static bool has_code_named(const World *world, const char *name) {
    ARRAY_EACH(code, &world->capture.definitions.code.codes) {
        if (strcmp(code->name, name) == 0) {
            return true;
        }
    }
    return false;
}

TEST(idle_code_goes_if_its_runtime_would_load_it_again) {
    enum { PERIODS = 10, NEW_CODE = 3000, LENGTH = 16, KEPT = 0x1000, USED = 0x2000 };
    World world;
    uint64_t start = USED;
    start_service(&world);
    SEND_NAMED(&world, WIRE_CODE_LOAD, "kept", WireCodeLoad, .process = SERVICE_PROCESS,
               .time = PERIOD, .start = KEPT, .length = LENGTH);
    SEND_NAMED(&world, WIRE_CODE_LOAD, "used", WireCodeLoad, .process = SERVICE_PROCESS,
               .time = PERIOD, .start = USED, .length = LENGTH, .flags = SEAM_CODE_CACHED);
    for (int period = 0; period < PERIODS; period++) {
        for (int i = 0; i < NEW_CODE; i++) {
            SEND_NAMED(&world, WIRE_CODE_LOAD, "brief", WireCodeLoad, .process = SERVICE_PROCESS,
                       .time = world.ended.end + 1, .start = start += LENGTH, .length = LENGTH,
                       .flags = SEAM_CODE_CACHED);
        }
        add_sample(&world, SERVICE_THREAD, world.ended.end + 1, USED + LENGTH - 1);
        end_period(&world, world.last_id);
    }
    assert_in_range(world.capture.definitions.code.codes.count, NEW_CODE, 3 * NEW_CODE);
    assert_true(has_code_named(&world, "kept") && has_code_named(&world, "used"));
    capture_free(&world.capture);
}

TEST(every_nanosecond_is_in_exactly_one_period) {
    enum { PERIODS = 8 };
    World world;
    uint64_t seed = 1;
    int64_t sum = 0;
    start_service(&world);
    for (int period = 1; period <= PERIODS; period++) {
        const WireId last_id = world.last_id;
        live_period(&world, &seed);
        sum += assembled_total(&world, period < PERIODS ? world.ended.end + PERIOD : 0);
        end_period(&world, last_id);
    }
    assert_int_equal(sum, world.cpu_time);
    capture_free(&world.capture);
}

TEST(assembly_leaves_the_capture_as_it_was) {
    World world;
    uint64_t seed = 1;
    start_service(&world);
    live_period(&world, &seed);
    assert_in_range(assembled_total(&world, world.ended.end + PERIOD / 2), 1, world.cpu_time - 1);
    assert_int_equal(assembled_total(&world, 0), world.cpu_time);
    assert_int_equal(assembled_total(&world, 0), world.cpu_time);
    capture_free(&world.capture);
}

TEST(a_long_run_holds_only_a_few_periods) {
    enum { LIMIT = 4 * JOBS_PER_PERIOD };
    World world;
    uint64_t seed = 1;
    start_service(&world);
    for (int period = 0; period < 200; period++) {
        const WireId last_id = world.last_id;
        live_period(&world, &seed);
        end_period(&world, last_id);
    }
    assert_in_range(interner_count(&world.capture.processes.threads), 1, LIMIT);
    assert_in_range(interner_count(&world.capture.processes.all), 1, LIMIT);
    assert_in_range(samples_node_count(&world.capture.samples), 1, LIMIT);
    assert_in_range(world.capture.samples.all.count, 1, LIMIT);
    assert_in_range(world.capture.processes.remainders.count, 1, LIMIT);
    capture_free(&world.capture);
}

TEST(generated_code_lasts_while_it_is_loaded_wherever_it_has_moved) {
    enum { FIRST = 0x1000, SECOND_PLACE = 0x2000, MOVED = 0x3000, LENGTH = 16 };
    World world;
    start_service(&world);
    SEND_NAMED(&world, WIRE_CODE_LOAD, "unloaded", WireCodeLoad, .process = SERVICE_PROCESS,
               .time = PERIOD + 1, .start = FIRST, .length = LENGTH);
    SEND_NAMED(&world, WIRE_CODE_LOAD, "moved", WireCodeLoad, .process = SERVICE_PROCESS,
               .time = PERIOD + 2, .start = SECOND_PLACE, .length = LENGTH);
    SEND(&world, WIRE_CODE_CHANGE, WireCodeChange, SERVICE_PROCESS, PERIOD + 3, FIRST, 0);
    SEND(&world, WIRE_CODE_CHANGE, WireCodeChange, SERVICE_PROCESS, PERIOD + 4, SECOND_PLACE,
         MOVED);
    for (int i = 0; i < 3; i++) {
        capture_note_alive(&world.capture, SERVICE_THREAD, world.ended.end + PERIOD);
        end_period(&world, world.last_id);
    }
    assert_int_equal(world.capture.definitions.code.codes.count, 1);
    add_sample(&world, SERVICE_THREAD, world.ended.end + 1, MOVED + 1);
    Profile profile = assemble(&world, 0);
    const Location *leaf = profile_leaf(&profile, profile.datasets.items[0].entries.items[0].stack);
    assert_string_equal(profile_string(&profile, profile.functions.items[leaf->function].name),
                        "moved");
    profile_free(&profile);
    capture_free(&world.capture);
}

RUN_TESTS(T(every_nanosecond_is_in_exactly_one_period), T(assembly_leaves_the_capture_as_it_was),
          T(a_long_run_holds_only_a_few_periods),
          T(idle_functions_go_if_only_the_cache_had_their_handles),
          T(idle_code_goes_if_its_runtime_would_load_it_again),
          T(generated_code_lasts_while_it_is_loaded_wherever_it_has_moved))
