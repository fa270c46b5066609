/*
 * The Callgrind format, version 1, as Valgrind's manual specifies it. A call must have a count,
 * which sampling cannot know: unless it was counted, it is the number of samples that saw it.
 * Exact calls and volume are also events of their own, on each function's first line.
 */
#include <inttypes.h>

#include "analysis/calls.h"
#include "base/memory.h"
#include "base/text.h"
#include "export/export.h"

/* Names are numbered within their kind, and spelled out only the first time. */
typedef struct Writer {
    const Selection *selection;
    FILE *stream;
    Interner modules;
    Interner files;
    Interner functions;
    StringId file; /* of the lines that are being written */
} Writer;

typedef struct SelfCost {
    LineKey key;
    int64_t value;
} SelfCost;

typedef ARRAY(SelfCost) SelfCosts;

static void write_name(Writer *writer, const char *field, Interner *names, const char *name) {
    const uint32_t known = interner_count(names);
    const uint32_t id = interner_add_string(names, name[0] ? name : "???");
    const char *also = export_has_outer_space(name) ? " " : "";
    OWNED_STRING escaped = id > known ? text_escape(interner_key(names, id), also) : NULL;
    fprintf(writer->stream, "%s=(%u)%s%s\n", field, id, escaped ? " " : "", escaped ? escaped : "");
}

static void write_file(Writer *writer, const char *field, StringId file) {
    write_name(writer, field, &writer->files, profile_string(writer->selection->profile, file));
}

static const Function *function_of(const Writer *writer, FunctionId id) {
    return &writer->selection->profile->functions.items[id];
}

static void write_function(Writer *writer, FunctionId id, bool is_callee) {
    const Profile *profile = writer->selection->profile;
    const Function *function = function_of(writer, id);
    write_name(writer, is_callee ? "cob" : "ob", &writer->modules,
               profile_string(profile, profile->modules.items[function->module].path));
    write_file(writer, is_callee ? "cfl" : "fl", function->file);
    write_name(writer, is_callee ? "cfn" : "fn", &writer->functions,
               selection_label(writer->selection, id)->unique);
}

/*
 * Turns to the file of a line, and gives its number. Readers split a function that has lines in two
 * files, so a stray line is left unknown instead, unless it came from a graph that had it so.
 */
static uint32_t turn_to_line(Writer *writer, const LineKey *key) {
    const StringId own_file = function_of(writer, key->function)->file;
    const StringId file = writer->selection->graph.nodes && key->file ? key->file : own_file;
    if (file != writer->file) {
        write_file(writer, file == own_file ? "fe" : "fi", file);
        writer->file = file;
    }
    return key->file == file ? key->line : 0;
}

static int compare_self_costs(const void *left, const void *right, void *context) {
    (void)context;
    const LineKey *a = left;
    const LineKey *b = right;
    return a->function != b->function ? COMPARE(a->function, b->function)
           : a->file != b->file       ? COMPARE(a->file, b->file)
                                      : COMPARE(a->line, b->line);
}

static SelfCosts sum_self_costs(const Selection *selection) {
    Interner sums = INTERNER_OF(int64_t);
    SelfCosts costs = {0};
    SELECTION_EACH(path, selection) {
        const Location *leaf = ARRAY_LAST(&path.frames);
        *(int64_t *)interner_put(&sums, &(LineKey){leaf->function, leaf->file, leaf->line},
                                 sizeof(LineKey)) += path.cost.value;
    }
    INTERNER_EACH(id, &sums)
        ARRAY_PUSH(&costs, (SelfCost){*(const LineKey *)interner_key(&sums, id),
                                      *(const int64_t *)interner_value(&sums, id)});
    ARRAY_SORT(&costs, compare_self_costs, NULL);
    interner_free(&sums);
    return costs;
}

static bool has_counts(const Selection *selection) {
    return interner_count(&selection->counts.edges) > 0;
}

static void write_header(const Selection *selection, FILE *stream) {
    const Recording *recording = &selection->profile->recording;
    OWNED_STRING event = text_escape(selection->metric, " :=");
    OWNED_STRING unit = text_escape(selection->unit, "");
    fputs("# callgrind format\nversion: 1\ncreator: seam " SEAM_VERSION "\ncmd:", stream);
    ARRAY_EACH(argument, &recording->command) {
        OWNED_STRING escaped = text_escape(profile_string(selection->profile, *argument), "");
        fprintf(stream, " %s", escaped);
    }
    fprintf(stream, "\ndesc: Unit: %s\n", unit);
    if (!selection->graph.nodes) {
        fputs("desc: Calls: those not counted exactly give the samples that saw them\n", stream);
    }
    fprintf(stream, "positions: line\nevents: %s%s\n", event,
            has_counts(selection) ? " Calls Volume" : "");
}

static void write_call(Writer *writer, const Call *call) {
    const uint32_t line = turn_to_line(writer, &call->key.caller);
    write_function(writer, call->key.callee, true);
    /* With a count of zero, callgrind_annotate takes the next line for self cost. */
    fprintf(writer->stream, "calls=%" PRId64 " %u\n%u %" PRId64 "\n",
            call->count.calls > 0 ? call->count.calls
            : call->seen.samples  ? call->seen.samples
                                  : 1,
            function_of(writer, call->key.callee)->line, line, call->cost.value);
}

void export_callgrind(const Selection *selection, FILE *stream) {
    Writer writer = {.selection = selection, .stream = stream};
    SelfCosts costs = sum_self_costs(selection);
    Calls calls = calls_compute(selection);
    write_header(selection, stream);
    Count total = {0};
    size_t cost = 0;
    size_t call = 0;
    for (FunctionId function = 1; function < selection->profile->functions.count; function++) {
        const Count count =
            has_counts(selection) ? counts_of_function(&selection->counts, function) : (Count){0};
        if (!count.is_known &&
            !(cost < costs.count && costs.items[cost].key.function == function) &&
            !(call < calls.count && calls.items[call].key.caller.function == function)) {
            continue;
        }
        fputc('\n', stream);
        write_function(&writer, function, false);
        writer.file = function_of(&writer, function)->file;
        if (count.is_known) {
            fprintf(stream, "%u 0 %" PRId64 " %" PRId64 "\n", function_of(&writer, function)->line,
                    count.calls, count.volume);
        }
        total.calls += count.calls;
        total.volume += count.volume;
        for (; cost < costs.count && costs.items[cost].key.function == function; cost++) {
            fprintf(stream, "%u %" PRId64 "\n", turn_to_line(&writer, &costs.items[cost].key),
                    costs.items[cost].value);
        }
        for (; call < calls.count && calls.items[call].key.caller.function == function; call++) {
            write_call(&writer, &calls.items[call]);
        }
    }
    fprintf(stream, "\ntotals: %" PRId64, selection->total.value);
    if (has_counts(selection)) {
        fprintf(stream, " %" PRId64 " %" PRId64, total.calls, total.volume);
    }
    fputc('\n', stream);
    ARRAY_FREE(&costs);
    ARRAY_FREE(&calls);
    interner_free(&writer.modules);
    interner_free(&writer.files);
    interner_free(&writer.functions);
}
