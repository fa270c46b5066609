/* What an export has to leave out. */
#include "base/memory.h"
#include "export/export.h"

static unsigned contents_of_entries(const Selection *selection) {
    unsigned contents = 0;
    const Entry *first = NULL;
    ARRAY_EACH(entry, &selection->dataset->entries) {
        if (selection_value(selection, entry) > 0) {
            const Location *leaf = profile_leaf(selection->profile, entry->stack);
            first = first ? first : entry;
            contents |= entry->time ? CONTENT_TIMES : 0;
            contents |= entry->thread != first->thread ? CONTENT_THREADS : 0;
            contents |= leaf->line ? CONTENT_LINES : 0;
            contents |= leaf->layer != profile_leaf(selection->profile, first->stack)->layer
                            ? CONTENT_LAYERS
                            : 0;
        }
    }
    return contents;
}

static unsigned contents_of(const Selection *selection) {
    const Profile *profile = selection->profile;
    unsigned contents = contents_of_entries(selection);
    contents |= selection->dataset->shape == SHAPE_STACKS ? CONTENT_STACKS : CONTENT_GRAPH;
    contents |= profile->moments.count ? CONTENT_MOMENTS : 0;
    contents |= profile->source.count ? CONTENT_SOURCE : 0;
    contents |= profile->instructions.count || profile->code_excerpts.count ? CONTENT_CODE : 0;
    contents |= profile->recording.labels.count ? CONTENT_LABELS : 0;
    ARRAY_EACH(measure, &profile->measures) {
        const bool has_moments =
            measure->kind == SEAM_MEASURE_PHASE || measure->kind == SEAM_MEASURE_GAUGE;
        contents |= has_moments && profile->moments.count ? 0 : CONTENT_COUNTERS;
    }
    return contents;
}

static void add_item(Bytes *list, const char *item) {
    bytes_append(list, ", ", list->count ? 2 : 0);
    bytes_append_text(list, item);
}

static void add_metrics(Bytes *list, const ExportFormat *format, const Selection *selection) {
    const bool is_whole = format->contents == ~0U;
    const unsigned unwanted = !is_whole && selection->filter.metric ? CONTENT_METRICS : 0;
    const unsigned contents =
        is_whole || filter_spans_metrics(&selection->filter) ? format->contents & ~unwanted : 0;
    Bytes names = {0};
    ARRAY_EACH(dataset, &selection->profile->datasets) {
        const char *metric = profile_string(selection->profile, dataset->metric);
        const unsigned places = CONTENT_METRICS |
                                (strcmp(metric, "calls") == 0 ? CONTENT_CALLS : 0) |
                                (strcmp(metric, "volume") == 0 ? CONTENT_VOLUME : 0);
        if (strcmp(metric, selection->metric) != 0 && !(contents & places)) {
            add_item(&names, metric);
        }
    }
    if (names.count > 0) {
        bytes_format(list, "%sother metrics (%s)", list->count ? ", " : "", names.items);
    }
    ARRAY_FREE(&names);
}

char *export_omissions(const ExportFormat *format, const Selection *selection) {
    static const struct {
        Content content;
        const char *name;
    } names[] = {
        {CONTENT_STACKS, "whole stacks"},
        {CONTENT_GRAPH, "exact edges and call counts"},
        {CONTENT_LINES, "lines"},
        {CONTENT_LAYERS, "layers"},
        {CONTENT_THREADS, "threads"},
        {CONTENT_TIMES, "timestamps"},
        {CONTENT_MOMENTS, "phases and gauges"},
        {CONTENT_COUNTERS, "the totals of measures"},
        {CONTENT_SOURCE, "source text"},
        {CONTENT_CODE, "disassembly"},
        {CONTENT_LABELS, "labels"},
    };
    const unsigned missing = contents_of(selection) & ~format->contents;
    Bytes list = {0};
    bytes_append_text(&list, "");
    if (format->has_only_time && !unit_is_time(selection->unit)) {
        add_item(&list, "the unit (each one is drawn as a microsecond)");
    }
    add_metrics(&list, format, selection);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (missing & names[i].content) {
            add_item(&list, names[i].name);
        }
    }
    return list.items;
}
