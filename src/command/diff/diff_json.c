#include <math.h>

#include "diff/diff.h"
#include "report/json.h"

/* Nineteen digits hold any whole amount exactly, and a fraction needs fewer. */
static void put_amount(yajl_gen json, const char *key, long double value) {
    json_number(json, key, "%.*Lg", value == roundl(value) ? 19 : 12, value);
}

static void put_change(yajl_gen json, const char *key, const Change *change, Tolerance tolerance,
                       const char *unit) {
    static const char *const verdicts[] = {[VERDICT_SAME] = "same",
                                           [VERDICT_NOISE] = "noise",
                                           [VERDICT_DECREASE] = "decrease",
                                           [VERDICT_INCREASE] = "increase"};
    const long double one = pow(10, unit_decimals(unit));
    json_open_map(json, key);
    put_amount(json, "base", change->before.mean / one);
    put_amount(json, "new", change->after.mean / one);
    put_amount(json, "change", change_amount(change) / one);
    put_amount(json, "margin", change_margin(change, tolerance) / one);
    if (change->before.mean > 0) {
        put_amount(json, "percent", 100 * change_amount(change) / change->before.mean);
    }
    json_string(json, "verdict", verdicts[change_verdict(change, tolerance)]);
    yajl_gen_map_close(json);
}

static void put_runs(yajl_gen json, const char *key, const Diff *diff, size_t first, size_t end) {
    json_open_array(json, key);
    for (size_t run = first; run < end; run++) {
        const Selection *selection = &diff->comparison.runs[run];
        yajl_gen_map_open(json);
        json_string(json, "file", diff->paths[run]);
        json_amount(json, selection, "total", selection->total.value);
        json_integer(json, "samples", selection->total.samples);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void put_names(yajl_gen json, const FunctionChange *change, Grouping grouping) {
    const Profile *profile = change->run->profile;
    const Function *function = &profile->functions.items[change->function];
    json_string(json, grouping == GROUPING_MINE ? "function" : "name",
                profile_string(profile, function->name));
    if (grouping == GROUPING_PACKAGES) {
        json_boolean(json, "is_mine", grouping_is_mine(function));
        return;
    }
    json_string(json, "file", profile_string(profile, function->file));
    json_known(json, "line", function->line);
    json_known(json, "base_line", change->base_line);
    if (grouping == GROUPING_MINE) {
        const char *text = profile_source(profile, function->file, function->line);
        json_string(json, "source", text ? text + strspn(text, " \t") : "");
        return;
    }
    json_string(json, "prefix", profile_string(profile, function->prefix));
    json_string(json, "label", selection_label(change->run, change->function)->unique);
    json_string(json, "package", packages_name_of(&change->run->packages, change->function));
    json_string(json, "layer", layer_name(function->layer));
}

static void put_function(yajl_gen json, const FunctionChange *change,
                         const Comparison *comparison) {
    const Tolerance tolerance = comparison->tolerance;
    yajl_gen_map_open(json);
    put_names(json, change, comparison->grouping);
    json_string(json, "only_in", !change->is_in_base ? "new" : !change->is_in_new ? "base" : "");
    if (comparison->grouping == GROUPING_MINE) {
        put_change(json, "own", &change->self, tolerance, change->run->unit);
    } else {
        put_change(json, "self", &change->self, tolerance, change->run->unit);
        put_change(json, "total", &change->total, tolerance, change->run->unit);
    }
    if (change->has_calls) {
        put_change(json, "calls", &change->calls, tolerance, "count");
    }
    yajl_gen_map_close(json);
}

static void put_gate(yajl_gen json, const Diff *diff) {
    json_open_map(json, "gate");
    json_number(json, "threshold_percent", "%.10g", 100 * diff->gate.threshold);
    json_boolean(json, "trips", diff->gate.trips);
    json_boolean(json, "trips_on_whole", diff->gate.trips_on_whole);
    json_open_array(json, "functions");
    ARRAY_EACH(function, &diff->comparison.functions) {
        if (function->trips_on_self || function->trips_on_total) {
            json_text(json, selection_label(function->run, function->function)->unique);
        }
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

void diff_write_json(Diff *diff, FILE *stream) {
    const Comparison *comparison = &diff->comparison;
    const char *unit = comparison->runs->unit;
    yajl_gen json = json_begin(stream, true);
    comparison_sort(&diff->comparison, diff->sort);
    json_metric(json, comparison->runs);
    put_runs(json, "base", diff, 0, comparison->base_count);
    put_runs(json, "new", diff, comparison->base_count, comparison->run_count);
    put_change(json, "total", &comparison->whole, comparison->whole_tolerance, unit);
    json_open_map(json, "layers");
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        const Change *change = &comparison->layers[layer];
        if (change->before.mean + change->after.mean > 0) {
            put_change(json, layer_name(layer), change, comparison->tolerance, unit);
        }
    }
    yajl_gen_map_close(json);
    if (diff->has_gate) {
        put_gate(json, diff);
    }
    json_strings(json, "warnings", diff_warnings(diff));
    static const char *const keys[] = {[GROUPING_FUNCTIONS] = "functions",
                                       [GROUPING_MINE] = "mine",
                                       [GROUPING_PACKAGES] = "packages"};
    json_open_array(json, keys[comparison->grouping]);
    for (size_t i = 0; i < comparison->functions.count && (!diff->top || i < diff->top); i++) {
        put_function(json, &comparison->functions.items[i], comparison);
    }
    yajl_gen_array_close(json);
    json_end(json);
}
