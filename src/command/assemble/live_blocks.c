/*
 * A VM's teardown is the end of its process's work only if no more work follows. Work shows as
 * allocation, so each process's last teardown begins after the last allocations that amount to any.
 */
#include "assemble/live_blocks.h"

/* Less than this, with a thousandth of all that the process has allocated, is only tidying up. */
enum { LEAST_WORK = 64 << 10, WORK_PARTS = 1000 };

/*
 * Closing VMs is part of the work of a host that has gone on after so many. Its last is no other.
 */
enum { ROUTINE_TEARDOWNS = 2 };

/* An allocation during work, or a free during a VM's teardown. */
typedef struct Event {
    Turn turn;
    double work; /* bytes; zero for a free */
    WireId process;
} Event;

typedef struct History {
    double total_work;
    double later_work; /* after the event at hand */
    Turn end_of_work;  /* zero until it is found */
    bool is_in_teardown;
    int earlier_teardowns;
} History;

static History *history_of(Interner *histories, WireId process) {
    return interner_put(histories, &process, sizeof process);
}

static int compare_latest_first(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Event *)right)->turn, ((const Event *)left)->turn);
}

static void step_back(History *history, const Event *event) {
    history->later_work += event->work;
    if (!history->end_of_work &&
        history->later_work > LEAST_WORK + history->total_work / WORK_PARTS) {
        history->end_of_work = event->turn;
    }
    const bool is_in_teardown = history->end_of_work && event->work == 0;
    history->earlier_teardowns += is_in_teardown && !history->is_in_teardown;
    history->is_in_teardown = is_in_teardown;
}

static void read_histories(const Blocks *blocks, Interner *histories) {
    ARRAY(Event) events = {0};
    ARRAY_EACH(block, blocks) {
        if (block->allocated_in == WIRE_PHASE_WORK) {
            ARRAY_PUSH(&events, (Event){block->allocated_at, block->bytes, block->process});
            history_of(histories, block->process)->total_work += block->bytes;
        }
        if (block->freed_in == WIRE_PHASE_TEARDOWN) {
            ARRAY_PUSH(&events, (Event){block->freed_at, 0, block->process});
        }
    }
    ARRAY_SORT(&events, compare_latest_first, NULL);
    ARRAY_EACH(event, &events)
        step_back(history_of(histories, event->process), event);
    ARRAY_FREE(&events);
}

static bool is_freed_at_end(const Block *block, const History *history) {
    return block->freed_in == WIRE_PHASE_EXIT ||
           (block->freed_in == WIRE_PHASE_TEARDOWN && block->freed_at > history->end_of_work &&
            history->earlier_teardowns < ROUTINE_TEARDOWNS);
}

void blocks_find_held(Blocks *blocks) {
    Interner histories = INTERNER_OF(History);
    read_histories(blocks, &histories);
    ARRAY_EACH(block, blocks)
        block->is_held = block->freed_at == NEVER ||
                         (block->allocated_in == WIRE_PHASE_WORK &&
                          is_freed_at_end(block, history_of(&histories, block->process)));
    interner_free(&histories);
}
