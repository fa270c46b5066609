#include "walk.h"

#include "environments.h"
#include "interpreters.h"
#include "kit/hosts.h"
#include "kit/memory.h"
#include "recognize.h"

enum {
    END_ENTRIES = 1 << 13, /* of a deeper stack, only so many are read at each end */
    MOST_LETS = 1 << 17
};

#define NO_HOST SIZE_MAX

typedef struct Entry {
    uintptr_t words[ENTRY_WORDS];
} Entry;

typedef struct Walker {
    SeamWalk *walk;
    S7Reader reader;
    uintptr_t stack;
    size_t entry_count;
    size_t host;
    size_t pushed_host;   /* that of the latest frame */
    size_t eval_count;    /* the host, and the calls of eval outside it */
    size_t return_count;  /* the entries still to come at which an eval returns */
    uintptr_t return_let; /* that of the innermost of those, until it is passed */
    S7Call call;          /* that of the latest let */
    uintptr_t named_let;  /* the latest function's, and its handle, which a recursion needs again */
    SeamFunction function;
} Walker;

/* ---- Native frames ---- */

static size_t next_eval(const Walker *walker, size_t from) {
    const SeamWalk *walk = walker->walk;
    return host_running(walk, from, walk->native_count, walker->reader.layout->code.eval);
}

/* It stops where another interpreter has called this one. */
static size_t count_evals(const Walker *walker, bool may_differ) {
    size_t count = 0;
    for (size_t host = walker->host; host < walker->walk->native_count;
         host = next_eval(walker, host + 1)) {
        const uintptr_t scheme =
            may_differ ? s7_outside_scheme_in_registers(&walker->reader, walker->walk, host) : 0;
        if (scheme && scheme != walker->reader.scheme) {
            break;
        }
        count++;
    }
    return count;
}

/* ---- The stack's entries ---- */

static bool find_stack(Walker *walker) {
    const S7Reader *reader = &walker->reader;
    const uintptr_t end =
        read_word(reader->memory, reader->scheme + reader->layout->scheme.stack_end);
    walker->stack = read_word(reader->memory, reader->scheme + reader->layout->scheme.stack_start);
    walker->entry_count = (end - walker->stack) / sizeof(Entry);
    return reader->scheme && walker->stack && walker->stack <= end;
}

/* The entry to read after `index`, going outward. The one at zero only marks the bottom. */
static size_t next_index(const Walker *walker, size_t index) {
    const bool is_at_gap = walker->entry_count - index == END_ENTRIES && index > END_ENTRIES;
    return is_at_gap ? END_ENTRIES - 1 : index - (index > 0);
}

static bool read_entry(const Walker *walker, size_t index, Entry *entry) {
    return READ_AT(walker->reader.memory, walker->stack, index, entry);
}

static bool is_return(const S7Layout *layout, uintptr_t operation) {
    return operation == layout->operation.eval_done || operation == layout->operation.load_done;
}

static void find_returns(Walker *walker) {
    Entry entry;
    for (size_t index = next_index(walker, walker->entry_count);
         index > 0 && read_entry(walker, index, &entry); index = next_index(walker, index)) {
        if (is_return(walker->reader.layout, entry.words[ENTRY_OPERATION]) &&
            walker->return_count++ == 0) {
            walker->return_let = entry.words[ENTRY_LET];
        }
    }
}

static bool is_reading(const S7Layout *layout, uintptr_t operation) {
    return layout->operation.reader.start <= operation && operation < layout->operation.reader.end;
}

static bool has_let(const S7Layout *layout, uintptr_t operation) {
    for (size_t i = 0; i < S7_OPERATIONS_WITHOUT_LET; i++) {
        if (operation == layout->operation.without_let[i]) {
            return false;
        }
    }
    return !is_reading(layout, operation);
}

/*
 * Zero if the entry has none. Optimized code runs a function in the function's own let, and
 * protects the caller's meanwhile. Any other protected let is data.
 */
static uintptr_t let_of(const Walker *walker, const Entry *entry) {
    const S7Layout *layout = walker->reader.layout;
    const uintptr_t operation = entry->words[ENTRY_OPERATION];
    if (operation != layout->operation.protect) {
        return has_let(layout, operation) ? entry->words[ENTRY_LET] : 0;
    }
    const uintptr_t object = entry->words[ENTRY_ARGUMENTS];
    const bool is_callers = walker->call.function_let && !walker->call.call_let &&
                            s7_outside_has_type(&walker->reader, object, layout->type.let);
    return is_callers ? object : 0;
}

/* A throw has already popped the stack by then, but the current let is still the thrower's. */
static bool is_jumping(const Walker *walker) {
    return host_running(walker->walk, 0, walker->host, walker->reader.layout->code.long_jump) <
           walker->host;
}

/* Zero if it is stale, as it also is while s7 reads source text and takes lets from its entries. */
static uintptr_t current_let(const Walker *walker) {
    const S7Reader *reader = &walker->reader;
    const S7Layout *layout = reader->layout;
    Entry top;
    if (is_jumping(walker) ||
        is_reading(layout, read_word(reader->memory, reader->scheme + layout->scheme.operation)) ||
        (read_entry(walker, walker->entry_count - 1, &top) &&
         is_reading(layout, top.words[ENTRY_OPERATION]))) {
        return 0;
    }
    return read_word(reader->memory, reader->scheme + layout->scheme.let);
}

/* ---- Frames ---- */

/* A function that runs in its own let cannot be on the stack twice. */
static bool is_same_call(S7Call one, S7Call other) {
    return one.is_unreadable == other.is_unreadable && one.function_let == other.function_let &&
           (one.call_let == other.call_let || !one.call_let || !other.call_let);
}

static SeamFunction function_of(Walker *walker, uintptr_t function_let) {
    if (function_let != walker->named_let) {
        walker->named_let = function_let;
        walker->function = s7_outside_function_of(&walker->reader, function_let);
    }
    return walker->function;
}

static bool is_in_s7(const Walker *walker, size_t frame) {
    const S7Range code = walker->reader.layout->code.hot;
    const uintptr_t pc = walker->walk->native[frame].pc;
    return code.start <= pc && pc < code.end;
}

/* The function of s7's that qsort has called, inside the current host; or NO_HOST. */
static size_t find_callback(const Walker *walker) {
    for (size_t frame = walker->pushed_host; frame < walker->host; frame++) {
        if (is_in_s7(walker, frame) && !is_in_s7(walker, frame + 1)) {
            return frame;
        }
    }
    return NO_HOST;
}

static size_t host_of(const Walker *walker, S7Call call) {
    const bool has_own_eval = call.call_let == walker->return_let;
    return !has_own_eval && s7_outside_is_comparison(&walker->reader, call) ? find_callback(walker)
                                                                            : walker->host;
}

static void add_call(Walker *walker, S7Call call) {
    if (!call.is_unreadable && !call.function_let) {
        return;
    }
    /* C has called it since the native stack was copied, so that C would be missing. */
    if (walker->walk->is_late && walker->return_count > walker->eval_count) {
        call = (S7Call){.is_unreadable = true};
    }
    const size_t host = is_same_call(call, walker->call) ? NO_HOST : host_of(walker, call);
    if (host != NO_HOST) {
        const SeamFunction function =
            call.is_unreadable ? 0 : function_of(walker, call.function_let);
        seam_walk_push(walker->walk, host, function, 0, SEAM_NO_OFFSET);
        walker->pushed_host = host;
    }
    walker->call = call;
}

/* Returns and evals are paired from the outermost, and the innermost eval gets what is left over.
 */
static void follow_returns(Walker *walker) {
    while (walker->eval_count > 1 && walker->eval_count > walker->return_count) {
        walker->host = next_eval(walker, walker->host + 1);
        walker->eval_count--;
    }
}

static void add_entry(Walker *walker, const Entry *entry) {
    if (is_return(walker->reader.layout, entry->words[ENTRY_OPERATION]) && walker->return_count) {
        walker->return_count--;
        walker->return_let = 0;
        follow_returns(walker);
    }
    add_call(walker, s7_outside_find_call(&walker->reader, let_of(walker, entry)));
}

static void add_frames(Walker *walker) {
    find_returns(walker);
    follow_returns(walker);
    add_call(walker, s7_outside_find_call(&walker->reader, current_let(walker)));
    for (size_t last = walker->entry_count, index = next_index(walker, last); index > 0;
         last = index, index = next_index(walker, index)) {
        Entry entry;
        const bool is_read = read_entry(walker, index, &entry);
        if (!is_read || index + 1 != last) {
            add_call(walker, (S7Call){.is_unreadable = true});
        }
        if (!is_read) {
            return;
        }
        add_entry(walker, &entry);
    }
}

void s7_outside_walk(SeamWalk *walk, void *context) {
    const S7Host *host = context;
    Walker walker = {.walk = walk, .reader = {walk->memory, &host->layout, .lets_left = MOST_LETS}};
    walker.host = next_eval(&walker, 0);
    if (walker.host >= walk->native_count) {
        return;
    }
    const uintptr_t only = s7_outside_only_scheme(walk->memory, host->published);
    walker.reader.scheme = only ? only : s7_outside_find_scheme(&walker.reader, walk, walker.host);
    if (!find_stack(&walker)) {
        push_unreadable(walk, walker.host);
        return;
    }
    walker.eval_count = count_evals(&walker, !only);
    add_frames(&walker);
}
