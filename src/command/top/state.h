/* What the keys change and the drawing shows. */
#pragma once

#include "top/console.h"
#include "top/live_table.h"
#include "top/snapshots.h"

typedef enum Tab { TAB_FUNCTIONS, TAB_LINES, TAB_OUTPUT, TAB_COUNT } Tab;

/* Where the keys go. */
typedef enum Mode { MODE_COMMANDS, MODE_SEARCH, MODE_INPUT, MODE_HELP } Mode;

/* A list, or a function that has been opened from the page before. */
typedef struct Page {
    char *function; /* NULL for a list */
    char *chosen;   /* the key of the cursor's row; NULL while it rests on the first */
    size_t cursor;
    size_t first_row;
} Page;

typedef struct Top {
    Session *session;
    char *command;
    int terminal;
    Console console;
    Snapshots snapshots;
    Profile profile;
    bool has_profile;
    LiveTable table;

    Tab tab;
    Mode mode;
    ARRAY(Page) pages; /* at least one */
    Order order;
    unsigned layers;
    bool with_internal;
    char *metric;
    Bytes search;
    bool is_paused;
    int stop_count; /* how often the user has asked the program to end */

    size_t output_size;   /* how much of it is shown */
    size_t output_scroll; /* in lines from the end */
} Top;

/* How many rows the screen has for a list or the output. */
size_t top_list_height(const Top *top);

void top_draw(Top *top);
void top_press(Top *top, int key);

/* Makes the table anew, after any change to the profile or to what is asked of it. */
void top_refresh(Top *top);

/* Leaves `count` pages. */
void top_close_pages(Top *top, size_t count);
