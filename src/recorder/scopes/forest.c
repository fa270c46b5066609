#include "scopes/forest.h"

#include <string.h>
#include <sys/prctl.h>

#include "record/channel.h"
#include "record/journal.h"
#include "record/thread.h"

bool forest_is_on;
/* It starts far from zero, so that an open node's ticks are always negative. */
WireClock forest_clock = {.stopped_at = INT64_C(1) << 60};

static Tree *trees;
static atomic_flag is_locked;
static int64_t counted_cost;
static int64_t timed_cost;
static _Atomic int64_t sample_count;
static _Atomic int64_t sampled_time;

/* Held only for moments, and never by a probe that has been down its path before. */
static SignalBits lock(void) {
    const SignalBits mask = thread_block_signals();
    while (atomic_flag_test_and_set_explicit(&is_locked, memory_order_acquire)) {
        SYSCALL(sched_yield, 0);
    }
    return mask;
}

static void unlock(SignalBits mask) {
    atomic_flag_clear_explicit(&is_locked, memory_order_release);
    sys_mask(SIG_SETMASK, mask);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_LIVE_BLOCK(block)                        \
    for (Tree *tree = trees; tree; tree = tree->next) \
        for (Block *block = tree->blocks; block < tree->blocks + tree->block_count; block++)
/* NOLINTEND(bugprone-macro-parentheses) */

Tree *forest_plant(void) {
    Tree *tree = sys_allocate(sizeof *tree);
    if (tree) {
        const SignalBits mask = lock();
        tree->next = trees;
        trees = tree;
        unlock(mask);
    }
    return tree;
}

static void describe_block(WireNodes *block, const Tree *tree) {
    const Thread *thread = thread_current();
    block->tree = tree->block_count ? tree->blocks[0].nodes->tree : channel_new_id();
    block->thread = thread ? thread->description
                           : (WireThread){.id = block->tree,
                                          .revision = 1,
                                          .pid = sys_pid(),
                                          .tid = (pid_t)SYSCALL(gettid, 0),
                                          .origin = WIRE_BY_LIBRARY};
    SYSCALL(prctl, PR_GET_NAME, (long)block->thread.name);
    block->clock = forest_clock;
    block->counted_cost = counted_cost;
    block->timed_cost = timed_cost;
}

bool forest_add_block(Tree *tree) {
    Block block = {0};
    if (tree->block_count == TREE_MAX_BLOCKS) {
        return false;
    }
    block.nodes = channel_hold(WIRE_NODES, &block.lane);
    block.nodes = block.nodes ? block.nodes : sys_allocate(WIRE_LANE_SIZE);
    if (!block.nodes) {
        return false;
    }
    const SignalBits mask = lock();
    describe_block(block.nodes, tree);
    tree->blocks[tree->block_count++] = block;
    unlock(mask);
    return true;
}

void block_copy_settled(WireNodes *to, const WireNodes *from, uint32_t count, int64_t now) {
    memmove(to, from, block_size(count));
    to->count = count;
    for (uint32_t i = 0; i < count; i++) {
        wire_node_settle(&wire_nodes_of(to)[i], now);
    }
}

static void send_copy(WireNodes *block) {
    if (channel_is_shared() &&
        !channel_send(WIRE_NODES, block, block_size(block_count(block)), NULL, 0)) {
        seam_warn("Shared memory was full, and some exact counts are lost.");
    }
}

static void retire_block(const Block *block) {
    const size_t size = block_size(block_count(block->nodes));
    block_copy_settled(block->nodes, block->nodes, block_count(block->nodes), forest_now());
    channel_keep(WIRE_NODES, block->nodes, size, NULL, 0);
    if (block->lane) {
        channel_release(block->lane, block->nodes, size);
    } else {
        send_copy(block->nodes);
        sys_free(block->nodes, WIRE_LANE_SIZE);
    }
}

void forest_retire(Tree *tree) {
    const SignalBits mask = lock();
    Tree **link = &trees;
    while (*link != tree) {
        link = &(*link)->next;
    }
    *link = tree->next;
    for (size_t i = 0; i < tree->block_count; i++) {
        retire_block(&tree->blocks[i]);
    }
    unlock(mask);
    sys_free(tree, sizeof *tree);
}

void forest_switch(bool is_on) {
    const SignalBits mask = lock();
    const int64_t now = forest_now();
    if (is_on) {
        forest_clock.offset = arch_ticks() - now;
        __atomic_store_n(&forest_clock.stopped_at, 0, __ATOMIC_RELEASE);
    } else {
        forest_clock.stopped_at = now;
    }
    forest_is_on = is_on;
    EACH_LIVE_BLOCK(block)
        block->nodes->clock = forest_clock;
    unlock(mask);
}

void forest_set_probe_costs(int64_t counted, int64_t timed) {
    const SignalBits mask = lock();
    counted_cost = counted;
    timed_cost = timed;
    EACH_LIVE_BLOCK(block) {
        block->nodes->counted_cost = counted;
        block->nodes->timed_cost = timed;
    }
    unlock(mask);
}

void forest_visit(BlockVisitor *visit, void *context) {
    const SignalBits mask = lock();
    WireRecord *record = NULL;
    for (size_t position = 0; (record = journal_next(&position));) {
        if (record->type == WIRE_NODES) {
            visit(context, (WireNodes *)(record + 1), 0);
        }
    }
    EACH_LIVE_BLOCK(block)
        visit(context, block->nodes, forest_now());
    unlock(mask);
}

static void clear_block(void *unused, WireNodes *block, int64_t now) {
    (void)unused;
    for (WireNode *node = wire_nodes_of(block); node < wire_nodes_of(block) + block_count(block);
         node++) {
        if (node->kind != WIRE_NODE_FACT) {
            node->cleared = wire_node_sums(node, now);
            node->largest = INT64_MIN;
        }
    }
}

void forest_clear(void) {
    sample_count = 0;
    sampled_time = 0;
    forest_visit(clear_block, NULL);
}

void forest_count_sample(int64_t weight) {
    sample_count++;
    sampled_time += weight;
}

Sampled forest_sampled(void) {
    return (Sampled){sample_count, sampled_time};
}

void forest_hand_over(void) {
    const SignalBits mask = lock();
    EACH_LIVE_BLOCK(block) {
        if (!block->lane) {
            send_copy(block->nodes);
        }
    }
    unlock(mask);
}

void forest_abandon(void) {
    atomic_flag_clear(&is_locked);
    trees = NULL;
    forest_clear();
}
