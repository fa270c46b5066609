#include "adapters.h"
#include "assemble/assemble.h"
#include "assemble/logical_parents.h"
#include "base/memory.h"
#include "session/rate_halving.h"
#include "symbolize/demangle.h"
#include "unit.h"

/* Native frames are letters, and script frames digits. */
static void expect_order(const WireSample *sample, const WireScriptFrame *script,
                         const char *expected) {
    const WireNativeFrame native[] = {{.module = 'a'}, {.module = 'b'}, {.module = 'c'}};
    RawFrames frames = {0};
    char order[16] = "";
    interleave(sample, native, script, &frames);
    for (size_t i = 0; i < frames.count; i++) {
        order[i] = frames.items[i].id ? (char)frames.items[i].id : "....~~?"[frames.items[i].kind];
    }
    assert_string_equal(order, expected);
    ARRAY_FREE(&frames);
}

TEST(script_frames_go_inside_their_hosts) {
    const WireScriptFrame script[] = {
        {'1', .host = 0}, {'2', .host = 2}, {'3', .host = 2}, {'4', .host = 1}, {'5', .host = 99}};
    expect_order(&(WireSample){.native_count = 3, .script_count = 3, .whole = true}, script,
                 "c32ba1");
    expect_order(&(WireSample){.native_count = 3, .script_count = 5, .whole = true}, script,
                 "c532b4a1");
    expect_order(
        &(WireSample){.native_count = 3, .script_count = 3, .native_cut = 1, .script_cut = 2},
        script, "?c3~2b~a1");
}

TEST(a_year_of_samples_takes_only_a_few_times_the_room_of_an_hour) {
    static WireHeader header;
    enum { RATE = 1000, MINUTES_AN_HOUR = 60, MINUTES_A_YEAR = 365 * 24 * MINUTES_AN_HOUR };
    Capture capture;
    capture_init(&capture);
    size_t after_an_hour = 0;
    for (int minute = 1; minute <= MINUTES_A_YEAR; minute++) {
        capture.samples.all.count +=
            60 * RATE >> rate_halving_update(&header, &capture, &(Waits){0});
        after_an_hour = minute == MINUTES_AN_HOUR ? capture.samples.all.count : after_an_hour;
    }
    assert_in_range(capture.samples.all.count, after_an_hour, 6 * after_an_hour);
    assert_int_equal(interner_count(&capture.period.warnings), 1);
    capture_free(&capture);
}

/* Small numbers, so that records refer to each other and pass the checks often. */
static size_t write_random_record(unsigned char *to, uint64_t *seed) {
    const WireRecord head = {.type = random_below(seed, WIRE_TYPE_COUNT + 1),
                             .size = 8 * random_below(seed, 40)};
    memcpy(to, &head, sizeof head);
    for (size_t i = sizeof head; i < head.size; i++) {
        to[i] = random_below(seed, 100) == 0 ? random_below(seed, 256)
                : i % 4 == 0                 ? random_below(seed, 3)
                                             : 0;
    }
    return head.size < sizeof head ? sizeof head : head.size;
}

TEST(whatever_is_in_shared_memory_gives_a_valid_profile) {
    uint64_t seed = 1;
    size_t entries = 0;
    for (int round = 0; round < 200; round++) {
        Capture capture;
        Profile profile;
        Error error;
        capture_init(&capture);
        profile_init(&profile);
        for (int i = 0; i < 100; i++) {
            _Alignas(WIRE_ALIGNMENT) unsigned char record[320];
            capture_add_records(&capture, record, write_random_record(record, &seed));
        }
        assemble_profile(
            &capture,
            &(AssembleOptions){.adapters = built_adapters, .period = 1000, .with_source = true},
            &profile);
        assert_true(profile_validate(&profile, &error));
        entries += profile.datasets.items[0].entries.count;
        profile_free(&profile);
        capture_free(&capture);
    }
    assert_true(entries > 100);
}

/* Appends a sample of one native frame, whose module is `letter`. */
static void append_sample(Bytes *to, char letter, WireLinks links) {
    const struct {
        WireSample sample;
        WireNativeFrame frame;
        WireLinks links;
    } body = {{.thread = 1, .native_count = 1, .whole = true, .weight = 1, .count = 1},
              {.module = (WireId)letter},
              links};
    record_append(to, WIRE_SAMPLE, &body, sizeof body, NULL, 0);
}

TEST(a_record_of_an_unknown_kind_is_skipped) {
    Bytes records = {0};
    append_sample(&records, 'a', (WireLinks){0});
    record_append(&records, WIRE_TYPE_COUNT, "from a later release", 20, NULL, 0);
    append_sample(&records, 'b', (WireLinks){.task = 7});
    Capture capture;
    capture_init(&capture);
    capture_add_records(&capture, (const unsigned char *)records.items, records.count);
    assert_int_equal(capture.period.unknown_records, 1);
    assert_int_equal(capture.period.damaged_lanes, 0);
    assert_int_equal(capture.samples.all.count, 2);
    assert_int_equal(capture.samples.all.items[1].task, 7);
    capture_free(&capture);
    ARRAY_FREE(&records);
}

/* Each pair of letters is a stack of one frame, and its parent. The first stack is the answer. */
static void expect_joined(const char *pairs, const char *expected) {
    Capture capture;
    capture_init(&capture);
    for (const char *pair = pairs; *pair; pair += 2) {
        capture_add_sample(&capture, (WireId)pair[0],
                           &(WireSample){.thread = 1, .native_count = 1, .whole = true},
                           &(WireNativeFrame){.module = (WireId)pair[0]},
                           (WireLinks){.parent = pair[1] == '.' ? 0 : (WireId)pair[1]});
    }
    Samples *samples = &capture.samples;
    logical_parents_apply(samples);
    samples_list_frames(samples, samples, samples->all.items[0].stack);
    Bytes letters = {0};
    ARRAY_EACH(frame, &samples->frames)
        ARRAY_PUSH(&letters, frame->kind == RAW_UNKNOWN_CALLER ? '?' : (char)frame->id);
    ARRAY_PUSH(&letters, '\0');
    assert_string_equal(letters.items, expected);
    ARRAY_FREE(&letters);
    capture_free(&capture);
}

TEST(a_stack_goes_under_its_logical_parent) {
    expect_joined("abbcc.", "cba");
    expect_joined("abbz", "?ba");
    expect_joined("aa", "?a");
    expect_joined("abba", "?ba");
}

static void expect_name(const char *symbol, const char *expected) {
    OWNED_STRING name = symbol_name(symbol);
    assert_string_equal(name, expected);
}

TEST(symbols_read_as_their_authors_wrote_them) {
    expect_name("parse.constprop.0.cold", "parse");
    expect_name("memcpy@@GLIBC_2.14", "memcpy");
    expect_name("main.main", "main.main");
    expect_name("_ZN5boxes4fillIiEEvRT_.isra.0", "boxes::fill<int>");
    expect_name("_ZN4demo6parser5parse17h0123456789abcdefE", "demo::parser::parse");
    expect_name("_ZN42_$LT$demo..Box$u20$as$u20$demo..Filler$GT$4fill17h0123456789abcdefE.llvm.12",
                "<demo::Box as demo::Filler>::fill");
    expect_name("_RNvNtCs1234_4demo6parser5parse", "demo::parser::parse");
}

RUN_TESTS(T(script_frames_go_inside_their_hosts),
          T(a_year_of_samples_takes_only_a_few_times_the_room_of_an_hour),
          T(whatever_is_in_shared_memory_gives_a_valid_profile),
          T(a_record_of_an_unknown_kind_is_skipped), T(a_stack_goes_under_its_logical_parent),
          T(symbols_read_as_their_authors_wrote_them))
