#include "top/top.h"

#include <curses.h>

#include "base/memory.h"
#include "base/progress.h"
#include "session/saving.h"
#include "top/screen.h"
#include "top/state.h"

#define KEY_INTERVAL (15 * MILLISECOND)
#define DRAW_INTERVAL (200 * MILLISECOND)

static bool take_profile(Top *top) {
    Profile profile;
    if (!snapshots_step(&top->snapshots, top->session, !top->is_paused, &profile)) {
        return false;
    }
    if (top->is_paused) {
        profile_free(&profile);
        return false;
    }
    profile_free(&top->profile);
    top->profile = profile;
    top->has_profile = true;
    top_refresh(top);
    return true;
}

static void watch(Top *top) {
    int64_t next_look = 0;
    int64_t next_draw = 0;
    while (session_step(top->session)) {
        const int64_t now = clock_now(CLOCK_MONOTONIC);
        if (now < next_look) {
            continue;
        }
        next_look = now + KEY_INTERVAL;
        bool has_changed = take_profile(top);
        for (int key = 0; (key = getch()) != ERR; has_changed = true) {
            top_press(top, key);
        }
        if (has_changed || now >= next_draw) {
            top_draw(top);
            next_draw = now + DRAW_INTERVAL;
        }
    }
}

static void show(Top *top, char *const *command) {
    Bytes words = {0};
    for (char *const *word = command; *word; word++) {
        bytes_append(&words, " ", word > command);
        bytes_append_text(&words, *word);
    }
    top->command = words.items;
    profile_init(&top->profile);
    bytes_append_text(&top->search, "");
    ARRAY_PUSH(&top->pages, (Page){0});
    watch(top);
    snapshots_close(&top->snapshots);
    top_close_pages(top, 0);
    ARRAY_FREE(&top->pages);
    ARRAY_FREE(&top->search);
    live_table_free(&top->table);
    profile_free(&top->profile);
    free(top->metric);
    free(top->command);
}

bool top_run(CollectOptions options, Profile *profile, bool *is_stopped, Error *error) {
    Screen screen;
    if (!screen_open(&screen, error)) {
        return false;
    }
    Top top = {.terminal = fileno(screen.terminal), .order = BY_SELF};
    if (!console_open(&top.console, top.terminal, error)) {
        screen_close(&screen);
        return false;
    }
    options.terminal = top.console.programs;
    top.session = session_start(&options, error);
    if (top.session) {
        const bool has_screen = screen_take(&screen);
        console_listen(&top.console);
        if (has_screen) {
            show(&top, options.command);
        }
        while (!has_screen && session_step(top.session)) {
        }
        screen_give_back(&screen);
        saving_begin();
        session_finish(top.session, profile);
        progress_end(); /* the program's output comes next */
    }
    console_close(&top.console, screen.terminal);
    screen_close(&screen);
    *is_stopped = top.stop_count > 0;
    return top.session != NULL;
}
