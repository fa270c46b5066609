/* "main;parse;lex 1200": a stack from its root, and its value. The lines are sorted. */
#include "analysis/frames.h"
#include "base/memory.h"
#include "base/text.h"
#include "export/export.h"
#include "model/numbers.h"

/*
 * A frame's own line, or all the lines under it. The two are sorted apart among its siblings,
 * since "a b" comes between "a" and "a;c".
 */
typedef struct Piece {
    uint32_t parent;
    uint32_t frame;
    const char *text; /* its name, and for the lines under it a semicolon */
    int64_t value;    /* of its own line, and otherwise zero */
} Piece;

typedef ARRAY(Piece) Pieces;

/* Readers skip a line that starts as a comment does. The caller frees the result. */
static char *escape_name(const char *name) {
    const bool is_like_comment = name[0] == '#' && (name[1] == ' ' || !name[1]);
    return text_escape(name, export_has_outer_space(name) ? "; " : is_like_comment ? ";#" : ";");
}

static int compare_pieces(const void *left, const void *right, void *context) {
    (void)context;
    const Piece *a = left;
    const Piece *b = right;
    return a->parent != b->parent ? COMPARE(a->parent, b->parent) : strcmp(a->text, b->text);
}

/* `names` gets two for each function. */
static Pieces list_pieces(const Selection *selection, const Frames *frames, Strings *names) {
    const Profile *profile = selection->profile;
    int64_t *values = memory_allocate(frames_count(frames) + 1, sizeof *values);
    Pieces pieces = {0};
    ARRAY_RESERVE(names, 2 * profile->functions.count);
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        ARRAY_PUSH(names, escape_name(selection_label(selection, id)->unique));
        ARRAY_PUSH(names, memory_format("%s;", *ARRAY_LAST(names)));
    }
    for (StackId id = 1; id < profile->stacks.count; id++) {
        values[frames->of_stack[id]] += selection->stacks[id].value;
    }
    INTERNER_EACH(id, &frames->rows) {
        const Frame *frame = frames_at(frames, id);
        char *const *texts = &names->items[2 * (size_t)frame->id];
        if (values[id] > 0) {
            ARRAY_PUSH(&pieces, (Piece){frame->parent, id, texts[0], values[id]});
        }
        ARRAY_PUSH(&pieces, (Piece){frame->parent, id, texts[1], 0});
    }
    free(values);
    ARRAY_SORT(&pieces, compare_pieces, NULL);
    return pieces;
}

/* Walks the tree, and so holds only one line at a time. */
static void write_pieces(const Pieces *pieces, size_t frame_count, const char *unit, FILE *stream) {
    size_t *next = memory_allocate(frame_count + 1, sizeof *next); /* of each frame's pieces */
    ARRAY(const Piece *) open = {0};
    Bytes line = {0};
    for (size_t i = pieces->count; i-- > 0;) {
        next[pieces->items[i].parent] = i;
    }
    bytes_append_text(&line, "");
    for (;;) {
        const uint32_t frame = open.count > 0 ? (*ARRAY_LAST(&open))->frame : 0;
        const Piece *piece = next[frame] < pieces->count ? &pieces->items[next[frame]++] : NULL;
        if (piece && piece->parent == frame && piece->value > 0) {
            fwrite(line.items, 1, line.count, stream);
            fprintf(stream, "%s %s\n", piece->text, number_exact(piece->value, unit).text);
        } else if (piece && piece->parent == frame) {
            ARRAY_PUSH(&open, piece);
            bytes_append_text(&line, piece->text);
        } else if (open.count > 0) {
            line.count -= strlen(open.items[--open.count]->text);
        } else {
            break;
        }
    }
    ARRAY_FREE(&line);
    ARRAY_FREE(&open);
    free(next);
}

void export_folded(const Selection *selection, FILE *stream) {
    Frames frames = frames_compute(selection, FRAMES_BY_FUNCTION);
    Strings names = {0};
    Pieces pieces = list_pieces(selection, &frames, &names);
    write_pieces(&pieces, frames_count(&frames), selection->unit, stream);
    ARRAY_FREE(&pieces);
    strings_free(&names);
    frames_free(&frames);
}
