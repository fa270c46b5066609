#include "assemble/assemble.h"
#include "base/clock.h"
#include "capture/period.h"
#include "unit.h"

enum { SERVICE_THREAD = 2, SERVICE_PID = 100, JOBS_PER_PERIOD = 20 };

#define PERIOD SECOND
#define STARTUP (3 * MILLISECOND)

typedef struct World {
    Capture capture;
    WireId last_id;
    Ended ended;
    int64_t cpu_time; /* all that has been sent */
} World;

static void send_record(World *world, WireType type, const void *body, size_t size) {
    uint64_t record[32] = {0}; /* which leaves any strings empty */
    const WireRecord head = {.type = type, .size = sizeof record};
    memcpy(record, &head, sizeof head);
    memcpy((char *)record + sizeof head, body, size);
    capture_add_records(&world->capture, (unsigned char *)record, sizeof record);
    assert_int_equal(world->capture.damaged_lanes, 0);
}

#define SEND(world, type, Type, ...) send_record(world, type, &(Type){__VA_ARGS__}, sizeof(Type))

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
                       &(WireNativeFrame){.pc = pc, .function_offset = WIRE_NO_FUNCTION});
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
    world->ended = (Ended){world->ended.end, world->ended.end + PERIOD, last_earlier_id};
    period_forget(&world->capture, &(Waits){0}, &world->ended);
}

/* Assembly uses a capture up, so each period is reached by living through those before it. */
static void live(World *world, int periods) {
    uint64_t seed = 1;
    *world = (World){.ended.end = PERIOD};
    capture_init(&world->capture);
    start_process(world, SERVICE_PID, PERIOD);
    for (int i = 0; i < periods; i++) {
        const WireId last_id = world->last_id;
        live_period(world, &seed);
        if (i + 1 < periods) {
            end_period(world, last_id);
        }
    }
}

static Profile assemble(World *world) {
    Profile profile;
    profile_init(&profile);
    assemble_profile(&world->capture,
                     &(AssembleOptions){.adapters = (const SeamAdapter *const[]){NULL},
                                        .start = world->ended.end,
                                        .period = MILLISECOND},
                     &profile);
    capture_free(&world->capture);
    return profile;
}

TEST(every_nanosecond_is_in_exactly_one_period) {
    enum { PERIODS = 8 };
    World world;
    int64_t sum = 0;
    for (int period = 1; period <= PERIODS; period++) {
        live(&world, period);
        if (period < PERIODS) {
            period_drop_later(&world.capture, world.ended.end + PERIOD);
        }
        Profile profile = assemble(&world);
        ARRAY_EACH(entry, &profile.datasets.items[0].entries)
            sum += entry->value;
        profile_free(&profile);
    }
    assert_int_equal(sum, world.cpu_time);
}

TEST(a_long_run_holds_only_a_few_periods) {
    enum { LIMIT = 4 * JOBS_PER_PERIOD };
    World world;
    live(&world, 200);
    assert_in_range(interner_count(&world.capture.threads), 1, LIMIT);
    assert_in_range(interner_count(&world.capture.processes), 1, LIMIT);
    assert_in_range(interner_count(&world.capture.stacks), 1, LIMIT);
    assert_in_range(world.capture.samples.count, 1, LIMIT);
    assert_in_range(world.capture.remainders.count, 1, LIMIT);
    capture_free(&world.capture);
}

TEST(generated_code_lasts_while_it_is_loaded_wherever_it_has_moved) {
    enum { FIRST = 0x1000, SECOND_PLACE = 0x2000, MOVED = 0x3000, LENGTH = 16 };
    World world;
    live(&world, 0);
    RawProcess *service = capture_process_of(&world.capture, SERVICE_THREAD);
    CodeEvents *events = &service->code_events;
    RawCode code = {.start = FIRST, .length = LENGTH, .name = "unloaded", .tier = ""};
    code_log_load(&world.capture.code, events, PERIOD + 1, &code);
    code = (RawCode){.start = SECOND_PLACE, .length = LENGTH, .name = "moved", .tier = ""};
    code_log_load(&world.capture.code, events, PERIOD + 2, &code);
    code_log_move(events, BY_RUNTIME, PERIOD + 3, FIRST, 0);
    code_log_move(events, BY_RUNTIME, PERIOD + 4, SECOND_PLACE, MOVED);
    for (int i = 0; i < 3; i++) {
        capture_note_alive(&world.capture, SERVICE_THREAD, world.ended.end + PERIOD);
        end_period(&world, world.last_id);
    }
    assert_int_equal(world.capture.code.codes.count, 1);
    add_sample(&world, SERVICE_THREAD, world.ended.end + 1, MOVED + 1);
    Profile profile = assemble(&world);
    const Location *leaf = profile_leaf(&profile, profile.datasets.items[0].entries.items[0].stack);
    assert_string_equal(profile_string(&profile, profile.functions.items[leaf->function].name),
                        "moved");
    profile_free(&profile);
}

RUN_TESTS(T(every_nanosecond_is_in_exactly_one_period), T(a_long_run_holds_only_a_few_periods),
          T(generated_code_lasts_while_it_is_loaded_wherever_it_has_moved))
