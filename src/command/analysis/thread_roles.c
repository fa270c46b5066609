#include "analysis/thread_roles.h"

#include "analysis/idle_tasks.h"
#include "analysis/mine.h"
#include "base/memory.h"

/*
 * An idle thread is active for less than the first part of its time. A process's first thread is
 * also idle if that is less than the second part both of its time and of all threads' activity,
 * since it has only started the others.
 */
enum { IDLE_PART = 50, MINOR_PART = 5 };

/* And it has less than this part of what all threads do in the user's code. */
enum { IDLE_PART_OF_MINE = 20 };

/* What a stack has. */
enum { HAS_SCRIPT = 1, HAS_MINE = 2 };

typedef struct Activity {
    int64_t total;
    int64_t active; /* running, or waiting in the user's code for anything but work */
    int64_t mine;   /* of that, in the user's code */
    int64_t in_user_space;
    int64_t in_vm;
    bool has_script;
} Activity;

static uint8_t *describe_stacks(const Selection *selection) {
    const Profile *profile = selection->profile;
    uint8_t *stacks = memory_allocate(profile->stacks.count, sizeof *stacks);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const CodeUnit *unit = selection_unit(selection, profile_leaf(profile, id)->function);
        const bool is_users = unit->is_mine && selection->packages.basis != MINE_STAND_IN;
        stacks[id] =
            (stacks[profile->stacks.items[id].parent] & ~(unit->is_command ? HAS_SCRIPT : 0)) |
            (unit->is_script ? HAS_SCRIPT : 0) | (is_users ? HAS_MINE : 0);
    }
    return stacks;
}

/* The system calls in which a thread waits for another, and an event loop for something to do. */
static bool waits_for_work(const char *name) {
    return strstr(name, "futex") || strstr(name, "epoll_");
}

static void add_entry(const Selection *selection, const Entry *entry, unsigned stack,
                      Activity *activity) {
    const Profile *profile = selection->profile;
    const Location *leaf = profile_leaf(profile, entry->stack);
    const int64_t value = selection_value(selection, entry);
    const bool is_active =
        leaf->layer != SEAM_LAYER_WAIT ||
        (stack & HAS_MINE &&
         !waits_for_work(profile_string(profile, profile->functions.items[leaf->function].name)));
    activity->total += value;
    activity->active += is_active ? value : 0;
    activity->mine += is_active && stack & HAS_MINE ? value : 0;
    activity->in_user_space += leaf->layer < SEAM_LAYER_KERNEL ? value : 0;
    activity->in_vm +=
        leaf->layer >= SEAM_LAYER_RUNTIME && leaf->layer <= SEAM_LAYER_COMPILER ? value : 0;
    activity->has_script |= stack & HAS_SCRIPT;
}

static Activity *sum_activities(const Selection *selection) {
    Activity *activities = memory_allocate(selection->profile->threads.count, sizeof *activities);
    uint8_t *stacks = describe_stacks(selection);
    ARRAY_EACH(entry, &selection->dataset->entries)
        add_entry(selection, entry, stacks[entry->stack], &activities[entry->thread]);
    free(stacks);
    return activities;
}

static void guess_roles(const Profile *profile, const Activity *activities, ThreadRole *roles) {
    Interner scripted = {0}; /* pids */
    int64_t all_active = 0;
    int64_t all_mine = 0;
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        all_active += activities[id].active;
        all_mine += activities[id].mine;
        if (activities[id].has_script) {
            interner_add(&scripted, &profile->threads.items[id].pid, sizeof(uint32_t));
        }
    }
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        const Activity *own = &activities[id];
        const ProfileThread *thread = &profile->threads.items[id];
        const bool is_first = thread_is_first_of_process(thread);
        const bool is_minor =
            own->active < own->total / MINOR_PART && own->active < all_active / MINOR_PART;
        if ((own->active < own->total / IDLE_PART || (is_minor && is_first)) &&
            own->mine <= all_mine / IDLE_PART_OF_MINE) {
            roles[id] = THREAD_IDLE;
        } else if (!own->has_script && !is_first && own->in_vm > own->in_user_space / 2 &&
                   interner_find(&scripted, &thread->pid, sizeof thread->pid)) {
            roles[id] = THREAD_HELPER;
        }
    }
    interner_free(&scripted);
}

static int64_t sum_working(const Profile *profile, const Activity *activities,
                           const ThreadRole *roles) {
    int64_t sum = 0;
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        sum += roles[id] == THREAD_WORKING ? activities[id].total : 0;
    }
    return sum;
}

/* If any thread has a cost, one that has is working. */
static ThreadRole *choose_roles(const Selection *selection) {
    const Profile *profile = selection->profile;
    ThreadRole *roles = memory_allocate(profile->threads.count, sizeof *roles);
    if (profile->threads.count <= 2 || selection->filter.thread || selection->filter.layers ||
        selection->dataset == profile_dataset(profile, "task")) {
        return roles;
    }
    Activity *activities = sum_activities(selection);
    guess_roles(profile, activities, roles);
    /* Where no other thread worked meanwhile, a program's wait is what its time went to. */
    const int64_t working = sum_working(profile, activities, roles);
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        if (roles[id] == THREAD_IDLE && working < activities[id].total / 2 &&
            (activities[id].has_script ||
             thread_is_first_of_process(&profile->threads.items[id]))) {
            roles[id] = THREAD_WORKING;
        }
    }
    if (sum_working(profile, activities, roles) == 0) {
        memset(roles, 0, profile->threads.count * sizeof *roles);
    }
    free(activities);
    return roles;
}

void workload_init(Workload *workload, const Selection *whole) {
    const size_t count = whole->profile->threads.count;
    *workload = (Workload){.whole = whole,
                           .roles = choose_roles(whole),
                           .is_working = memory_allocate(count, sizeof(bool))};
    for (ThreadId id = 1; id < count; id++) {
        workload->has_any_apart |= workload->roles[id] != THREAD_WORKING;
        workload->is_working[id] =
            workload->roles[id] == THREAD_WORKING && (!whole->has_thread || whole->has_thread[id]);
    }
    Selection narrowed = *whole;
    workload->is_idle_task = idle_tasks_find(whole);
    if (workload->is_idle_task) {
        workload->has_any_apart = true;
        narrowed.is_dropped = workload->is_dropped =
            memory_allocate(whole->profile->stacks.count, sizeof(bool));
        for (StackId id = 1; id < whole->profile->stacks.count; id++) {
            narrowed.is_dropped[id] =
                workload->is_idle_task[id] || (whole->is_dropped && whole->is_dropped[id]);
        }
    }
    if (workload->has_any_apart) {
        selection_derive_threads(&narrowed, workload->is_working, &workload->working);
    } else {
        workload->working = *whole;
    }
}

void workload_free(Workload *workload) {
    if (workload->has_any_apart) {
        selection_free_derived(&workload->working);
    }
    free(workload->is_dropped);
    free(workload->is_idle_task);
    free(workload->is_working);
    free(workload->roles);
}

/* Of the threads that `only` marks by a cost, or else of all. */
static int64_t sum_mine(const Selection *selection, const StackId *owners, const Cost *only) {
    int64_t sum = 0;
    ARRAY_EACH(entry, &selection->dataset->entries) {
        if (owners[entry->stack] && (!only || only[entry->thread].value > 0)) {
            sum += selection_value(selection, entry);
        }
    }
    return sum;
}

/* The user's code may instead run in a pool of threads, or before the event loop starts. */
static bool is_mostly_async(const Selection *wall, const Selection *tasks) {
    enum { MOST_OTHER_PART = 4 };
    Workload workload;
    workload_init(&workload, tasks);
    StackId *owners = mine_owners(wall);
    const int64_t all = sum_mine(wall, owners, NULL);
    const int64_t elsewhere = all - sum_mine(wall, owners, tasks->threads);
    const bool is_async =
        sum_mine(&workload.working, owners, NULL) > all / 2 && elsewhere <= all / MOST_OTHER_PART;
    free(owners);
    workload_free(&workload);
    return is_async;
}

bool workload_derive_tasks(const Workload *workload, Selection *tasks) {
    const Selection *whole = workload->whole;
    if (whole->filter.metric || strcmp(whole->metric, "wall") != 0 ||
        !selection_derive(whole, "task", tasks)) {
        return false;
    }
    const bool is_async = is_mostly_async(&workload->working, tasks);
    if (!is_async) {
        selection_free_derived(tasks);
    }
    return is_async;
}
