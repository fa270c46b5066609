/* Listings of arbitrary machine code, and histograms of very large costs. */
#include "annotate/annotate.h"

#include <elf.h>

#include "annotate/listing.h"
#include "sketch.h"
#include "unit.h"

enum { CODE_START = 0x1000, CODE_SIZE = 600 };

/* Makes each frame of the sketch a place in one piece of generated code. */
static void place_in_code(Profile *profile, uint64_t *seed) {
    profile->recording.machine = EM_X86_64;
    ARRAY_PUSH(&profile->codes, (Code){.address = CODE_START, .size = CODE_SIZE, .function = 1});
    for (LocationId id = 1; id < profile->locations.count; id++) {
        Location *location = &profile->locations.items[id];
        location->code = 1;
        location->layer = SEAM_LAYER_JIT;
        location->address = CODE_START + random_below(seed, CODE_SIZE);
        location->is_inlined = id > 1 && random_below(seed, 4) == 0;
        location->line = random_below(seed, 3);
        location->bytecode = random_below(seed, 3);
    }
}

static void keep_random_bytes(Profile *profile, uint64_t *seed) {
    for (uint32_t offset = random_below(seed, 50), size = 0; offset + 100 < CODE_SIZE;
         offset += size + 1 + random_below(seed, 50)) {
        size = 1 + random_below(seed, 100);
        ARRAY_PUSH(&profile->code_excerpts,
                   (CodeExcerpt){1, offset, size, profile->machine_code.count});
        ARRAY_PUSH(&profile->code_places,
                   (CodeOrigin){1, offset, random_below(seed, profile->functions.count),
                                profile_add_string(profile, "in/no/sample.h"), 7, offset % 3});
        for (uint32_t i = 0; i < size; i++) {
            bytes_append(&profile->machine_code, &(char){(char)random_below(seed, 256)}, 1);
        }
    }
}

static void expect_rows_to_cover_the_code(const Selection *selection) {
    Spots spots = spots_compute(selection, LEVEL_ASM);
    Listings listings = listings_group(selection, &spots, LEVEL_ASM);
    assert_true(listings.count > 0);
    ARRAY_EACH(listing, &listings) {
        uint32_t offset = 0;
        int64_t self = 0;
        listing_fill(listing, selection->profile);
        ARRAY_EACH(row, &listing->rows) {
            assert_int_equal(row->position, offset + 1);
            assert_true(row->total <= selection->total.value);
            offset += row->size;
            self += row->self.value;
        }
        assert_int_equal(offset, CODE_SIZE);
        assert_int_equal(self, listing->self.value);
        listing_clear(listing);
    }
    ARRAY_FREE(&listings);
    ARRAY_FREE(&spots);
}

static void expect_every_format_to_work(const Selection *selection) {
    for (ReportFormat format = REPORT_TEXT; format <= REPORT_CSV; format++) {
        Error error;
        char *text = NULL;
        size_t size = 0;
        FILE *stream = open_memstream(&text, &size);
        const AnnotateOptions options = {format, .has_level = true, .level = LEVEL_ASM};
        assert_true(annotate_write(selection, &options, stream, &error));
        fclose(stream);
        assert_non_null(strstr(text, "sample.h"));
        free(text);
    }
}

TEST(any_bytes_give_rows_that_cover_the_code_and_keep_its_cost) {
    const Sketch stacks[] = {{"f|g|f|h", INT64_MAX / 2}, {"f|g", 5}, {"h|i|j", 7}, {0}};
    for (uint64_t round = 0, seed = 1; round < 20; round++) {
        Profile profile;
        Selection selection;
        Error error;
        profile_from_sketch(&profile, stacks);
        place_in_code(&profile, &seed);
        keep_random_bytes(&profile, &seed);
        assert_true(profile_validate(&profile, &error));
        assert_true(selection_init(&selection, &profile, &(Filter){0}, &error));
        expect_rows_to_cover_the_code(&selection);
        expect_every_format_to_work(&selection);
        selection_free(&selection);
        profile_free(&profile);
    }
}

TEST(a_bucket_never_wraps) {
    const Sketch stacks[] = {{"f", 5000000000}, {"g", 9007199254740993}, {0}};
    Profile profile;
    Selection selection;
    Error error;
    profile_from_sketch(&profile, stacks);
    place_in_code(&profile, &(uint64_t){1});
    assert_true(selection_init(&selection, &profile, &(Filter){0}, &error));
    Histogram histogram = addresses_compute(&selection, &(AddressOptions){.bucket_size = 0x1000});
    assert_int_equal(histogram.buckets.count, 1);
    assert_int_equal(histogram.buckets.items[0].self.value, 9007204254740993);
    assert_int_equal(histogram.buckets.items[0].function_count, 2);
    ARRAY_FREE(&histogram.buckets);
    selection_free(&selection);
    profile_free(&profile);
}

RUN_TESTS(T(any_bytes_give_rows_that_cover_the_code_and_keep_its_cost), T(a_bucket_never_wraps))
