/* A flame graph with its root at the top, so that a deep one opens at its widest frames. */
#include "analysis/frames.h"
#include "base/memory.h"
#include "export/export.h"
#include "export/markup.h"
#include "model/numbers.h"

/* In pixels. */
enum { WIDTH = 1200, MARGIN = 12, HEADER = 84, FOOTER = 34, ROW = 18, STRIP = 5, PADDING = 4 };
#define LETTER_WIDTH 7.25 /* of a 12-pixel monospaced font */
#define FONT "DejaVu Sans Mono,Menlo,Consolas,monospace"
#define NARROWEST 0.25

/* Browsers refuse to draw much past 32,000 pixels. */
enum { DEEPEST = 1500 };

typedef struct Box {
    int64_t total;
    int64_t compiled; /* of the total, while this frame was in generated code */
    int64_t self[LAYER_COUNT];
    int64_t start;
    int64_t next_start; /* of its next child */
    uint32_t depth;     /* one at a root */
} Box;

typedef struct Drawing {
    const Selection *selection;
    FILE *stream;
    Frames frames;
    Box *boxes; /* by frame; the first is the roots' parent */
    bool has_layer[LAYER_COUNT];
} Drawing;

static const Label *label_of(const Drawing *drawing, uint32_t frame) {
    return selection_label(drawing->selection, frames_at(&drawing->frames, frame)->id);
}

/* A script's function counts as compiled if it mostly was. */
static uint32_t layer_of(const Drawing *drawing, uint32_t frame) {
    const FunctionId function = frames_at(&drawing->frames, frame)->id;
    const uint32_t layer = drawing->selection->profile->functions.items[function].layer;
    const Box *box = &drawing->boxes[frame];
    return layer == SEAM_LAYER_SCRIPT && box->compiled > box->total / 2 ? SEAM_LAYER_JIT : layer;
}

static double pixels(const Drawing *drawing, int64_t value) {
    return fraction_of(value, drawing->selection->total.value) * (WIDTH - 2 * MARGIN);
}

static bool is_drawn(const Drawing *drawing, const Box *box) {
    return pixels(drawing, box->total) >= NARROWEST && box->depth <= DEEPEST;
}

static void add_costs(Drawing *drawing) {
    const Selection *selection = drawing->selection;
    const Profile *profile = selection->profile;
    int64_t *totals = memory_allocate(profile->stacks.count, sizeof *totals);
    for (StackId id = profile->stacks.count - 1; id > 0; id--) {
        Box *box = &drawing->boxes[drawing->frames.of_stack[id]];
        const uint32_t layer = profile_leaf(profile, id)->layer;
        totals[id] += selection->stacks[id].value;
        totals[profile->stacks.items[id].parent] += totals[id];
        box->self[layer] += selection->stacks[id].value;
        if (selection_shows_leaf(selection, id)) {
            box->total += totals[id];
            box->compiled += layer == SEAM_LAYER_JIT ? totals[id] : 0;
        }
    }
    INTERNER_EACH(frame, &drawing->frames.rows)
        drawing->has_layer[layer_of(drawing, frame)] = true;
    free(totals);
}

/* Siblings go by name, so that the pictures of two runs look alike. */
static int compare_frames(const void *left, const void *right, void *context) {
    const Drawing *drawing = context;
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    const int order =
        COMPARE(frames_at(&drawing->frames, a)->parent, frames_at(&drawing->frames, b)->parent);
    return order ? order : strcmp(label_of(drawing, a)->unique, label_of(drawing, b)->unique);
}

/* Gives the depth that is drawn. */
static uint32_t place_boxes(Drawing *drawing) {
    FrameChain order = {0};
    uint32_t depth = 0;
    INTERNER_EACH(frame, &drawing->frames.rows)
        ARRAY_PUSH(&order, frame);
    ARRAY_SORT(&order, compare_frames, drawing);
    ARRAY_EACH(frame, &order) {
        Box *parent = &drawing->boxes[frames_at(&drawing->frames, *frame)->parent];
        Box *box = &drawing->boxes[*frame];
        box->start = box->next_start = parent->next_start;
        box->depth = parent->depth + 1;
        parent->next_start += box->total;
        depth = box->depth > depth && is_drawn(drawing, box) ? box->depth : depth;
    }
    ARRAY_FREE(&order);
    return depth;
}

static void write_amount(const Drawing *drawing, int64_t value) {
    const Selection *selection = drawing->selection;
    fprintf(drawing->stream, "%s, ", number_amount(value, selection->unit).text);
    markup_write_whole(drawing->stream,
                       number_percent(fraction_of(value, selection->total.value)).text);
}

static void write_rectangle(FILE *stream, double x, unsigned y, double width, unsigned height,
                            uint32_t layer) {
    /* A line of white parts neighbours, unless it would be most of the box. */
    fprintf(stream, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%u\" fill=\"%s\"/>", x, y,
            width > 3 ? width - 1 : width, height, layer_color(layer));
}

/* For a frame with self time in other layers than its own, which folded frames give it. */
static void write_strips(const Drawing *drawing, const Box *box, unsigned y) {
    int64_t start = box->next_start;
    for (uint32_t layer = 0; layer < LAYER_COUNT; start += box->self[layer++]) {
        if (pixels(drawing, box->self[layer]) >= NARROWEST) {
            write_rectangle(drawing->stream, MARGIN + pixels(drawing, start), y,
                            pixels(drawing, box->self[layer]), STRIP, layer);
        }
    }
}

static void write_box(const Drawing *drawing, uint32_t frame) {
    const Box *box = &drawing->boxes[frame];
    const Label *label = label_of(drawing, frame);
    const uint32_t layer = layer_of(drawing, frame);
    const double x = MARGIN + pixels(drawing, box->start);
    const double width = pixels(drawing, box->total);
    const unsigned y = HEADER + (box->depth - 1) * ROW;
    FILE *stream = drawing->stream;
    fputs("<g><title>", stream);
    markup_write_whole(stream, label->unique);
    fputs(" (", stream);
    write_amount(drawing, box->total);
    fputs(label->place[0] ? ")\n" : ")", stream);
    markup_write_whole(stream, label->place);
    for (uint32_t own = 0; own < LAYER_COUNT; own++) {
        if (box->self[own] > 0) {
            fprintf(stream, "\nself in %s: ", layer_name(own));
            write_amount(drawing, box->self[own]);
        }
    }
    fputs("</title>", stream);
    write_rectangle(stream, x, y, width, ROW - 1, layer);
    if (pixels(drawing, box->start + box->total - box->next_start - box->self[layer]) >= 1) {
        write_strips(drawing, box, y + ROW);
    }
    const double letters = (width - 2 * PADDING) / LETTER_WIDTH;
    if (letters >= 3) {
        fprintf(stream, "<text x=\"%.2f\" y=\"%u\">", x + PADDING, y + ROW - PADDING - 1);
        markup_write(stream, label->unique, (size_t)letters, CUT_END);
        fputs("</text>", stream);
    }
    fputs("</g>\n", stream);
}

static void write_header(const Drawing *drawing, unsigned height) {
    enum { TITLE_LETTERS = 120, SWATCH = 12 };
    const Selection *selection = drawing->selection;
    FILE *stream = drawing->stream;
    OWNED_STRING title = export_title(selection);
    OWNED_STRING summary = export_summary(selection);
    fprintf(
        stream,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d %u\""
        " font-family=\"" FONT "\" font-size=\"12\">\n"
        "<style>g:hover rect{stroke:#000;stroke-width:.7}</style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
        "<text x=\"%d\" y=\"26\" font-size=\"16\" font-weight=\"bold\">",
        WIDTH, height, WIDTH, height, MARGIN);
    markup_write(stream, title, TITLE_LETTERS, CUT_END);
    fprintf(stream, "</text>\n<text x=\"%d\" y=\"46\" fill=\"#555\">", MARGIN);
    markup_write_whole(stream, summary);
    fputs("</text>\n", stream);
    double x = MARGIN;
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        const double share = fraction_of(selection->layers[layer].value, selection->total.value);
        OWNED_STRING text = memory_format("%s %s", layer_name(layer), number_percent(share).text);
        if (share > 0 || drawing->has_layer[layer]) {
            write_rectangle(stream, x, 60, SWATCH + 1, SWATCH, layer);
            fprintf(stream, "<text x=\"%.2f\" y=\"70\">", x + SWATCH + PADDING + 1);
            markup_write_whole(stream, text);
            fputs("</text>\n", stream);
            x += SWATCH + (double)(strlen(text) + 3) * LETTER_WIDTH;
        }
    }
}

void export_svg(const Selection *selection, FILE *stream) {
    Drawing drawing = {.selection = selection,
                       .stream = stream,
                       .frames = frames_compute(selection, FRAMES_BY_FUNCTION)};
    drawing.boxes = memory_allocate(frames_count(&drawing.frames) + 1, sizeof(Box));
    add_costs(&drawing);
    const unsigned height = HEADER + place_boxes(&drawing) * ROW + FOOTER;
    int64_t left_out = 0;
    write_header(&drawing, height);
    INTERNER_EACH(frame, &drawing.frames.rows) {
        if (is_drawn(&drawing, &drawing.boxes[frame])) {
            write_box(&drawing, frame);
        } else {
            left_out++;
        }
    }
    fprintf(stream,
            "<text x=\"%d\" y=\"%u\" font-size=\"11\" fill=\"#555\">"
            "Callees are below their callers, by name. A strip under a frame shows the layers of "
            "its self time.",
            MARGIN, height - MARGIN);
    if (left_out > 0) {
        fprintf(stream, " Too narrow or deep to draw: %s frame%s.", number_count(left_out).text,
                plural(left_out));
    }
    fputs("</text>\n</svg>\n", stream);
    free(drawing.boxes);
    frames_free(&drawing.frames);
}
