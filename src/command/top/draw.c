/* All of the screen but the table's rows. */
#include "base/memory.h"
#include "model/numbers.h"
#include "top/row_writer.h"

enum { TITLE_ROW, BAR_ROW, LEGEND_ROW, TABS_ROW = LEGEND_ROW + 2, BODY_ROW };

size_t top_list_height(const Top *top) {
    enum { OTHER_ROWS = BODY_ROW + 2 }; /* the headings, and the keys */
    const int height = LINES - OTHER_ROWS - (top->output_size > 0);
    return height > 1 ? (size_t)height : 1;
}

static void draw_title(const Top *top) {
    const LiveTable *table = &top->table;
    const int64_t elapsed = top->is_paused
                                ? top->profile.recording.duration
                                : clock_now(CLOCK_MONOTONIC) - session_period(top->session).start;
    const int seconds =
        elapsed > top->snapshots.since ? (int)((elapsed - top->snapshots.since) / SECOND) : 0;
    OWNED_STRING totals =
        table->metric ? memory_format("%s %s, %s sample%s, ", table->metric,
                                      number_amount(table->wholes[BY_SELF], table->unit).text,
                                      number_count(table->samples).text, plural(table->samples))
                      : memory_format("%s", "");
    OWNED_STRING facts = memory_format("  %s%d:%02d%s", totals, seconds / 60, seconds % 60,
                                       top->snapshots.since ? " since reset" : "");
    const char *state = top->stop_count ? " STOPPING " : top->is_paused ? " PAUSED " : "";
    const int room = COLS - (int)(text_width(facts) + strlen(state));
    RowWriter writer = row_writer_start(TITLE_ROW, A_NORMAL);
    row_writer_cell(&writer, A_BOLD, room > COLS / 4 ? room : COLS / 4, CUT_END, top->command);
    row_writer_write(&writer, A_REVERSE | A_BOLD, "%s", state);
    row_writer_write(&writer, A_NORMAL, "%s", facts);
}

static int compare_layers(const void *left, const void *right, void *values) {
    return COMPARE(((const int64_t *)values)[*(const uint32_t *)right],
                   ((const int64_t *)values)[*(const uint32_t *)left]);
}

/* Neighbours differ in texture too, for eyes and terminals that have no colours. */
static void draw_layers(const Top *top) {
    static const char *const textures[] = {"█", "▓"};
    const LiveTable *table = &top->table;
    uint32_t layers[LAYER_COUNT];
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        layers[layer] = layer;
    }
    array_sort(layers, LAYER_COUNT, sizeof *layers, compare_layers, table->layers);
    RowWriter bar = row_writer_start(BAR_ROW, A_NORMAL);
    RowWriter legend = row_writer_start(LEGEND_ROW, A_NORMAL);
    int64_t sum = 0;
    for (size_t i = 0; i < LAYER_COUNT && table->layers[layers[i]] > 0; i++) {
        const uint32_t layer = layers[i];
        const bool is_chosen = top->layers == 1U << layer;
        const char *texture = top->layers && !is_chosen ? "░" : textures[i % COUNT_OF(textures)];
        sum += table->layers[layer];
        const int end = (int)(fraction_of(sum, table->wholes[BY_SELF]) * COLS + 0.5);
        while (bar.column < end && bar.column < COLS) {
            row_writer_cell(&bar, row_writer_color(layer), 1, CUT_END, texture);
        }
        row_writer_write(&legend, row_writer_color(layer) | (is_chosen ? A_REVERSE : 0), "%s",
                         layer_name(layer));
        row_writer_write(
            &legend, A_NORMAL, " %s  ",
            number_percent(fraction_of(table->layers[layer], table->wholes[BY_SELF])).text);
    }
}

static void draw_warning(const Top *top) {
    const Recording *recording = &top->profile.recording;
    RowWriter writer = row_writer_start(LEGEND_ROW + 1, row_writer_color(SEAM_LAYER_COMPILER));
    if (recording->lost_samples > 0) {
        row_writer_write(&writer, A_NORMAL, "Lost %s sample%s. ",
                         number_count(recording->lost_samples).text,
                         plural(recording->lost_samples));
    }
    ARRAY_EACH(warning, &recording->warnings)
        row_writer_write(&writer, A_NORMAL, "%s ", profile_string(&top->profile, *warning));
}

static void draw_tabs(const Top *top) {
    static const char *const names[TAB_COUNT] = {"Functions", "Lines", "Output"};
    RowWriter writer = row_writer_start(TABS_ROW, A_NORMAL);
    for (Tab tab = 0; tab < TAB_COUNT; tab++) {
        row_writer_write(&writer, tab == top->tab ? A_REVERSE | A_BOLD : A_DIM, " %d %s ", tab + 1,
                         names[tab]);
    }
    ARRAY_EACH(page, &top->pages) {
        if (page->function) {
            row_writer_write(&writer, A_BOLD, " › %.*s", (int)strcspn(page->function, "\n"),
                             page->function);
        }
    }
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        if (top->layers == 1U << layer) {
            row_writer_write(&writer, row_writer_color(layer), "  only %s", layer_name(layer));
        }
    }
    row_writer_write(&writer, A_NORMAL, "%s%s%s",
                     top->with_internal ? "  with the VM's frames" : "",
                     top->search.count > 0 ? "  /" : "", top->search.items);
}

static void draw_output(Top *top) {
    const size_t height = LINES > BODY_ROW + 1 ? (size_t)(LINES - BODY_ROW - 1) : 0;
    Strings tail = console_tail(&top->console, top->output_size, top->output_scroll + height);
    const size_t count = MIN(tail.count, height);
    top->output_scroll = tail.count - count;
    for (size_t i = 0; i < count; i++) {
        RowWriter writer = row_writer_start(BODY_ROW + (int)i, A_NORMAL);
        row_writer_write(&writer, A_NORMAL, "%s", tail.items[tail.count - 1 - i]);
    }
    if (count == 0) {
        RowWriter writer = row_writer_start(BODY_ROW + 1, A_DIM);
        row_writer_write(&writer, A_NORMAL, "  The program has written nothing to the terminal.");
    }
    strings_free(&tail);
}

static void draw_last_output(Top *top) {
    Strings tail = console_tail(&top->console, top->output_size, 1);
    ARRAY_EACH(line, &tail) {
        RowWriter writer = row_writer_start(LINES - 2, A_DIM);
        row_writer_write(&writer, A_NORMAL, "│ %s", *line);
    }
    strings_free(&tail);
}

typedef struct Hint {
    const char *keys;
    const char *meaning;
} Hint;

static void draw_help(void) {
    enum { KEYS_WIDTH = 16 };
    static const Hint hints[] = {
        {"↑ ↓ j k", "move; also PgUp, PgDn, Home and End"},
        {"Enter →", "open a function; in Output, type to the program"},
        {"Esc ←", "go back, or drop the search and the layer"},
        {"Tab 1 2 3 o", "functions, lines, or the program's output"},
        {"s", "sort by self, total, name or now"},
        {"/", "search names, places and source"},
        {"l", "show one layer at a time"},
        {"v", "show the VM's own frames"},
        {"m", "show the next metric, such as cpu after wall"},
        {"p Space", "pause the screen; the recording goes on"},
        {"r", "count from now on; the saved profile still has all"},
        {"q", "end the program, and save its profile"},
        {"", ""},
        {"now", "its own share of the last three seconds"},
        {"self, total", "its share of all so far, without and with its calls"}};
    for (int i = 0; i < (int)COUNT_OF(hints); i++) {
        RowWriter writer = row_writer_start(BODY_ROW + 1 + i, A_NORMAL);
        writer.column = 2;
        row_writer_cell(&writer, A_BOLD, KEYS_WIDTH, CUT_END, hints[i].keys);
        row_writer_write(&writer, A_NORMAL, "%s", hints[i].meaning);
    }
}

/* A blank one ends each list. Those that matter most come first, for a narrow screen. */
static const Hint *choose_hints(const Top *top) {
    static const Hint list[] = {{"q", "quit"},  {"?", "help"},   {"Enter", "open"},
                                {"s", "sort"},  {"/", "search"}, {"l", "layer"},
                                {"p", "pause"}, {"r", "reset"},  {0}};
    static const Hint function[] = {{"q", "quit"},
                                    {"?", "help"},
                                    {"Esc", "back"},
                                    {"Enter", "open"},
                                    {"p", "pause"},
                                    {"r", "reset"},
                                    {0}};
    static const Hint output[] = {
        {"q", "quit"}, {"Esc", "back"}, {"↑↓", "scroll"}, {"Enter", "type to the program"}, {0}};
    static const Hint search[] = {
        {"Search:", "type some text"}, {"Enter", "keep"}, {"Esc", "cancel"}, {0}};
    static const Hint input[] = {{"Esc", "stop typing to the program"}, {0}};
    static const Hint help[] = {{"Any key", "goes back"}, {0}};
    static const Hint stopping[] = {{"q", "again kills the program"}, {0}};
    static const Hint *const by_mode[] = {
        [MODE_SEARCH] = search, [MODE_INPUT] = input, [MODE_HELP] = help};
    if (top->mode != MODE_COMMANDS) {
        return by_mode[top->mode];
    }
    if (top->stop_count) {
        return stopping;
    }
    return top->tab == TAB_OUTPUT ? output : top->pages.count > 1 ? function : list;
}

static void draw_hints(const Top *top) {
    RowWriter writer = row_writer_start(LINES - 1, A_NORMAL);
    for (const Hint *hint = choose_hints(top);
         hint->keys && writer.column + (int)(text_width(hint->keys) + strlen(hint->meaning)) < COLS;
         hint++) {
        row_writer_write(&writer, A_BOLD, "%s ", hint->keys);
        row_writer_write(&writer, A_DIM, "%s", hint->meaning);
        writer.column += 2;
    }
}

void top_draw(Top *top) {
    if (!top->is_paused && top->output_scroll == 0) {
        top->output_size = console_size(&top->console);
    }
    erase();
    draw_title(top);
    draw_layers(top);
    draw_warning(top);
    draw_tabs(top);
    if (top->mode == MODE_HELP) {
        draw_help();
    } else if (top->tab == TAB_OUTPUT) {
        draw_output(top);
    } else {
        draw_table(top, BODY_ROW);
        draw_last_output(top);
    }
    draw_hints(top);
    refresh();
}
