#include <curses.h>
#include <signal.h>
#include <sys/ttydefaults.h>

#include "base/memory.h"
#include "top/state.h"

enum { ESCAPE = 033, DELETE = 0177, FAR = 1 << 30 };

void top_refresh(Top *top) {
    Page *page = ARRAY_LAST(&top->pages);
    live_table_free(&top->table);
    if (top->has_profile) {
        top->table = live_table_make(&top->profile, &(Question){.function = page->function,
                                                                .is_by_line = top->tab == TAB_LINES,
                                                                .order = top->order,
                                                                .metric = top->metric,
                                                                .layers = top->layers,
                                                                .with_internal = top->with_internal,
                                                                .search = top->search.items});
    }
    page->cursor = 0;
    for (size_t i = 0; page->chosen && i < top->table.rows.count; i++) {
        page->cursor = strcmp(top->table.rows.items[i].key, page->chosen) == 0 ? i : page->cursor;
    }
}

void top_close_pages(Top *top, size_t count) {
    for (; top->pages.count > count; top->pages.count--) {
        free(ARRAY_LAST(&top->pages)->function);
        free(ARRAY_LAST(&top->pages)->chosen);
    }
}

static void show_tab(Top *top, Tab tab) {
    top->tab = tab;
    top->output_scroll = 0;
    top_close_pages(top, 0);
    ARRAY_PUSH(&top->pages, (Page){0});
}

static void move_cursor(Top *top, long steps) {
    Page *page = ARRAY_LAST(&top->pages);
    const long last = (long)top->table.rows.count - 1;
    if (top->tab == TAB_OUTPUT) {
        const long scroll = (long)top->output_scroll - steps;
        top->output_scroll = scroll > 0 ? (size_t)scroll : 0;
        return;
    }
    long cursor = (long)page->cursor + steps;
    cursor = MIN(cursor, last);
    while (cursor > 0 && top->table.rows.items[cursor].kind == ROW_HEADING) {
        cursor += steps > 0 ? 1 : -1; /* a heading is never last */
    }
    page->cursor = cursor > 0 ? (size_t)cursor : 0;
    free(page->chosen);
    page->chosen = cursor > 0 ? memory_format("%s", top->table.rows.items[cursor].key) : NULL;
}

static long steps_of(const Top *top, int key) {
    switch (key) {
    case KEY_UP:
    case 'k':
        return -1;
    case KEY_DOWN:
    case 'j':
        return 1;
    case KEY_PPAGE:
        return -(long)top_list_height(top);
    case KEY_NPAGE:
        return (long)top_list_height(top);
    case KEY_HOME:
    case 'g':
        return -FAR;
    case KEY_END:
    case 'G':
        return FAR;
    default:
        return 0;
    }
}

static void open_function(Top *top) {
    const size_t cursor = ARRAY_LAST(&top->pages)->cursor;
    if (top->tab == TAB_OUTPUT) {
        top->mode = MODE_INPUT;
        top->output_scroll = 0;
    } else if (cursor < top->table.rows.count && top->table.rows.items[cursor].function[0]) {
        const Row *row = &top->table.rows.items[cursor];
        ARRAY_PUSH(&top->pages, (Page){.function = memory_format("%s", row->function),
                                       .chosen = memory_format("%s", row->key)});
    }
}

static void clear_search(Top *top) {
    top->search.count = 0;
    top->search.items[0] = '\0';
}

static void go_back(Top *top) {
    if (top->pages.count > 1) {
        top_close_pages(top, top->pages.count - 1);
    } else if (top->tab == TAB_OUTPUT) {
        show_tab(top, TAB_FUNCTIONS);
    } else {
        top->layers = 0;
        clear_search(top);
    }
}

/* Each layer that has any cost, and then all of them again. */
static void choose_next_layer(Top *top) {
    uint32_t layer = 0;
    while (layer < LAYER_COUNT && (1U << layer <= top->layers || !top->table.layers[layer])) {
        layer++;
    }
    top->layers = layer < LAYER_COUNT ? 1U << layer : 0;
}

static void choose_next_metric(Top *top) {
    const Profile *profile = &top->profile;
    const Dataset *shown = top->table.metric ? profile_dataset(profile, top->table.metric) : NULL;
    if (shown) {
        const size_t next = (size_t)(shown + 1 - profile->datasets.items) % profile->datasets.count;
        free(top->metric);
        top->metric =
            memory_format("%s", profile_string(profile, profile->datasets.items[next].metric));
        top->layers = 0;
    }
}

static void reset(Top *top) {
    snapshots_reset(&top->snapshots, top->session);
    top->has_profile = top->is_paused = false;
}

static void run_command(Top *top, int key) {
    switch (key) {
    case '\t':
    case KEY_BTAB:
        show_tab(top, (top->tab + (key == '\t' ? 1 : TAB_COUNT - 1)) % TAB_COUNT);
        break;
    case '1':
    case '2':
    case '3':
        show_tab(top, (Tab)(key - '1'));
        break;
    case 'o':
        show_tab(top, top->tab == TAB_OUTPUT ? TAB_FUNCTIONS : TAB_OUTPUT);
        break;
    case '\n':
    case KEY_RIGHT:
        open_function(top);
        break;
    case ESCAPE:
    case KEY_LEFT:
        go_back(top);
        break;
    case 's':
        top->order = (top->order + 1) % ORDER_COUNT;
        break;
    case '/':
        show_tab(top, top->tab == TAB_LINES ? TAB_LINES : TAB_FUNCTIONS);
        top->mode = MODE_SEARCH;
        break;
    case 'l':
        choose_next_layer(top);
        break;
    case 'm':
        choose_next_metric(top);
        break;
    case 'v':
        top->with_internal = !top->with_internal;
        break;
    case 'p':
    case ' ':
        top->is_paused = !top->is_paused;
        break;
    case 'r':
        reset(top);
        break;
    case '?':
    case 'h':
        top->mode = MODE_HELP;
        break;
    case 'q':
        session_signal(top->session, top->stop_count++ ? SIGKILL : SIGTERM);
        break;
    default:
        break;
    }
}

static void edit_search(Top *top, int key) {
    enum { CONTINUATION_MASK = 0xc0, CONTINUATION = 0x80 }; /* of UTF-8 */
    Bytes *search = &top->search;
    if (key == KEY_BACKSPACE || key == DELETE) {
        while (search->count > 0 &&
               (search->items[--search->count] & CONTINUATION_MASK) == CONTINUATION) {
        }
        search->items[search->count] = '\0';
    } else if (key >= ' ' && key < KEY_MIN) {
        bytes_append(search, &(char){(char)key}, 1);
    } else {
        top->mode = MODE_COMMANDS;
    }
    if (key == ESCAPE) {
        clear_search(top);
    }
}

static void type_for_program(Top *top, int key) {
    const int typed = key == KEY_BACKSPACE ? erasechar() : key;
    if (key == ESCAPE) {
        top->mode = MODE_COMMANDS;
    } else if (typed >= KEY_MIN || !console_type(&top->console, (char)typed)) {
        beep();
    }
}

void top_press(Top *top, int key) {
    const long steps = steps_of(top, key);
    if (key == KEY_RESIZE) {
        console_resize(&top->console, top->terminal);
    } else if (top->mode == MODE_HELP) {
        top->mode = MODE_COMMANDS;
    } else if (top->mode == MODE_INPUT) {
        type_for_program(top, key);
    } else if (top->mode == MODE_SEARCH) {
        edit_search(top, key);
        top_refresh(top);
    } else if (key == CTRL('l')) {
        clearok(curscr, true);
    } else if (steps) {
        move_cursor(top, steps);
    } else {
        run_command(top, key);
        top_refresh(top);
    }
}
