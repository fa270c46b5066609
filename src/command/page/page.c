#include "analysis/describe.h"
#include "base/memory.h"
#include "page/parts.h"

/* From embedded.S: the viewer's HTML, or else a sentence that says why there is none. */
extern const char page_viewer[];

bool page_check(Error *error) {
    return page_viewer[0] == '<' ||
           FAIL(error, "this seam was built without its viewer, because %s", page_viewer);
}

/* The options that chose the samples, and those that chose which functions are listed. */
static void put_filters(Packet *packet, const Selection *selection) {
    const Filter *all = &selection->filter;
    OWNED_STRING keeping = describe_filter(&(Filter){.focus = all->focus,
                                                     .exclude = all->exclude,
                                                     .thread = all->thread,
                                                     .layers = all->layers,
                                                     .from = all->from,
                                                     .to = all->to});
    OWNED_STRING listing = describe_filter(
        &(Filter){.function = all->function, .file = all->file, .package = all->package});
    put_named(packet, "keeping", keeping);
    put_named(packet, "listing", listing);
}

static void put_heading(Packet *packet, const Selection *selection) {
    OWNED_STRING command = describe_command(selection->profile);
    put_named(packet, "command", command);
    put_named(packet, "firstMetric", selection->metric);
    put_filters(packet, selection);
    json_boolean(packet->json, "startsWithVm", selection->filter.with_internal);
    json_open_array(packet->json, "layers");
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        yajl_gen_map_open(packet->json);
        json_string(packet->json, "name", layer_name(layer));
        json_string(packet->json, "color", layer_color(layer));
        yajl_gen_map_close(packet->json);
    }
    yajl_gen_array_close(packet->json);
}

/* The page does its own sums, and needs to know only where each stack would be counted. */
static void put_places(Packet *packet, const Selection *selection) {
    Selection everything = *selection;
    everything.filter.with_internal = false;
    everything.stacks = memory_allocate(selection->profile->stacks.count, sizeof(Cost));
    ARRAY_EACH(dataset, &selection->profile->datasets) {
        ARRAY_EACH(entry, &dataset->entries)
            everything.stacks[entry->stack].value |= selection_keeps(selection, entry);
    }
    put_machine_code(packet, &everything);
    put_vm_report(packet, selection, &everything);
    free(everything.stacks);
}

void page_write(const Page *page, FILE *stream) {
    const Selection *selection = &page->runs[page->run_count - 1];
    Packet packet;
    packet_begin(&packet);
    put_heading(&packet, selection);
    put_frames(&packet, selection);
    put_tables(&packet, selection);
    put_metrics(&packet, selection, page->path);
    put_places(&packet, selection);
    put_changes(&packet, page);
    fputs(page_viewer, stream);
    fputs("<script id=\"data\" type=\"text/plain\">", stream);
    packet_end(&packet, stream);
    fputs("</script>\n", stream);
}
