#include "annotate/annotate.h"

#include <inttypes.h>

#include "annotate/listing_table.h"
#include "base/file.h"
#include "base/memory.h"
#include "report/json.h"

const char *const level_names[LEVEL_COUNT + 1] = {"source", "bytecode", "asm"};

enum {
    TEXT_LISTINGS = 8,
    LONGEST_WHOLE_TEXT = 300, /* of a longer listing, text has the rows near those with a cost */
    USUAL_CONTEXT = 5,
};

typedef struct Annotation {
    const Selection *selection;
    const AnnotateOptions *options;
    Level level;
    Spots spots;
    Listings listings;
    size_t shown;
} Annotation;

/* ---- Choosing the level ---- */

static bool has_excerpt(const Profile *profile, CodeId code) {
    const CodeExcerpt end = {.code = code, .offset = UINT32_MAX};
    const CodeExcerpt *last = ARRAY_LAST_UP_TO(&profile->code_excerpts, &end, code_offset_compare);
    return last && last->code == code;
}

static bool has_level(const Profile *profile, const Spots *spots, Level level) {
    ARRAY_EACH(spot, spots) {
        if (level == LEVEL_ASM ? has_excerpt(profile, spot->key.whole) : spot->key.position != 0) {
            return true;
        }
    }
    return false;
}

static bool explain_absence(const Annotation *annotation, Error *error) {
    static const char *const reasons[LEVEL_COUNT] = {
        "source lines: builtins have none, and native code needs debug information (-g)",
        "bytecode offsets: only some runtimes' script functions have them",
        "machine code here: it was interpreted, too cold to keep, or recorded with --no-source"};
    const char *pattern = annotation->selection->filter.function;
    Spots any = spots_compute(annotation->selection, LEVEL_SOURCE);
    if (any.count == 0) {
        error_format(error, "\"%s\" is in none of the selected samples", pattern);
    } else if (annotation->options->has_level) {
        error_format(error, "\"%s\" has no %s", pattern, reasons[annotation->options->level]);
    } else {
        error_format(error, "\"%s\" has no lines, bytecode or machine code in the profile",
                     pattern);
    }
    ARRAY_FREE(&any);
    return false;
}

/* Unless one is asked for, it takes the highest level that there is. */
static bool find_spots(Annotation *annotation, Error *error) {
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        if (annotation->options->has_level && level != annotation->options->level) {
            continue;
        }
        annotation->level = level;
        annotation->spots = spots_compute(annotation->selection, level);
        if (has_level(annotation->selection->profile, &annotation->spots, level)) {
            return true;
        }
        ARRAY_FREE(&annotation->spots);
    }
    return explain_absence(annotation, error);
}

/* ---- Writing ---- */

/* Returns whether it has left rows out that nobody asked it to. */
static bool add_listing(Table *table, const Annotation *annotation, Listing *listing) {
    const AnnotateOptions *options = annotation->options;
    listing_fill(listing, annotation->selection->profile);
    const bool is_text = options->format == REPORT_TEXT;
    const bool is_cut =
        is_text && !options->has_context && listing->rows.count > LONGEST_WHOLE_TEXT;
    ListingStyle style = {.is_text = is_text,
                          .is_named = options->format == REPORT_CSV,
                          .context = is_cut ? USUAL_CONTEXT : SIZE_MAX};
    style.context = options->has_context ? options->context : style.context;
    listing_table_add(table, annotation->selection, listing, &style);
    listing_clear(listing);
    return is_cut;
}

char *annotate_describe_code(const Selection *selection, const Listing *listing) {
    const Profile *profile = selection->profile;
    const Code *code = &profile->codes.items[listing->code];
    const bool is_anothers = code->function != listing->function;
    const char *module = profile_string(profile, profile->modules.items[code->module].path);
    return memory_format("%s%s%s%s%s%s bytes at 0x%" PRIx64 "%s%s", is_anothers ? "in " : "",
                         is_anothers ? selection_label(selection, code->function)->name : "",
                         is_anothers ? ", " : "", profile_string(profile, code->tier),
                         code->tier ? ", " : "", number_count(code->size).text, code->address,
                         code->module ? " of " : "", path_base(module));
}

static void write_title(const Selection *selection, const Listing *listing,
                        const Terminal *terminal) {
    const int64_t total = listing->total;
    const Label *label = selection_label(selection, listing->function);
    OWNED_STRING title =
        memory_format("%s%s%s", label->name, label->place[0] ? "  " : "", label->place);
    OWNED_STRING more =
        listing->code
            ? annotate_describe_code(selection, listing)
            : memory_format("%s total (%s)",
                            number_percent(fraction_of(total, selection->total.value)).text,
                            number_amount(total, selection->unit).text);
    fputc('\n', terminal->stream);
    terminal_line(terminal, STYLE_STRONG, title);
    terminal_say(terminal, NULL, "%s self (%s), %s",
                 number_percent(fraction_of(listing->self.value, selection->total.value)).text,
                 number_amount(listing->self.value, selection->unit).text, more);
}

static void write_text(const Annotation *annotation, FILE *stream) {
    const Selection *selection = annotation->selection;
    const Terminal terminal = terminal_open(stream);
    const size_t rest = annotation->listings.count - annotation->shown;
    report_write_heading(selection, &terminal);
    for (size_t i = 0; i < annotation->shown; i++) {
        Listing *listing = &annotation->listings.items[i];
        Table table = listing_table_open(selection);
        if (add_listing(&table, annotation, listing)) {
            table.footnote = "Rows far from any cost are left out. --context all shows them.";
        }
        write_title(selection, listing, &terminal);
        table_write_text(&table, &terminal);
        table_free(&table);
    }
    if (rest > 0) {
        fputc('\n', stream);
        terminal_say(&terminal, STYLE_FAINT, "%s more listing%s. --top 0 shows all.",
                     number_count((int64_t)rest).text, plural((int64_t)rest));
    }
    report_write_warnings(selection, &terminal);
}

static void put_code(yajl_gen json, const Selection *selection, CodeId id) {
    const Profile *profile = selection->profile;
    const Code *code = &profile->codes.items[id];
    OWNED_STRING address = memory_format("0x%" PRIx64, code->address);
    json_open_map(json, "code");
    json_integer(json, "id", id);
    json_string(json, "function", selection_label(selection, code->function)->name);
    json_string(json, "tier", profile_string(profile, code->tier));
    json_string(json, "module", profile_string(profile, profile->modules.items[code->module].path));
    json_string(json, "address", address);
    json_integer(json, "size", code->size);
    yajl_gen_map_close(json);
}

static void write_json(const Annotation *annotation, FILE *stream) {
    const Selection *selection = annotation->selection;
    yajl_gen json = json_begin_report(selection, stream);
    json_string(json, "level", level_names[annotation->level]);
    json_open_array(json, "listings");
    for (size_t i = 0; i < annotation->shown; i++) {
        Listing *listing = &annotation->listings.items[i];
        Table table = listing_table_open(selection);
        add_listing(&table, annotation, listing);
        yajl_gen_map_open(json);
        json_function_fields(json, selection, listing->function);
        json_amount(json, selection, "self", listing->self.value);
        json_integer(json, "samples", listing->self.samples);
        if (listing->code) {
            put_code(json, selection, listing->code);
        } else {
            json_amount(json, selection, "total", listing->total);
        }
        json_table(json, "rows", &table);
        yajl_gen_map_close(json);
        table_free(&table);
    }
    yajl_gen_array_close(json);
    json_end(json);
}

static void write_csv(const Annotation *annotation, FILE *stream) {
    Table table = listing_table_open(annotation->selection);
    for (size_t i = 0; i < annotation->shown; i++) {
        add_listing(&table, annotation, &annotation->listings.items[i]);
    }
    table_write_csv(&table, stream);
    table_free(&table);
}

bool annotate_write(const Selection *selection, const AnnotateOptions *options, FILE *stream,
                    Error *error) {
    static void (*const writers[])(const Annotation *, FILE *) = {
        [REPORT_TEXT] = write_text, [REPORT_JSON] = write_json, [REPORT_CSV] = write_csv};
    Annotation annotation = {.selection = selection, .options = options};
    if (!find_spots(&annotation, error)) {
        return false;
    }
    const size_t usual_top = options->format == REPORT_TEXT ? TEXT_LISTINGS : 0;
    annotation.listings = listings_group(selection, &annotation.spots, annotation.level);
    annotation.shown =
        view_limit(&(ViewOptions){.top = options->has_top ? options->top : usual_top},
                   annotation.listings.count);
    writers[options->format](&annotation, stream);
    ARRAY_FREE(&annotation.listings);
    ARRAY_FREE(&annotation.spots);
    return true;
}
