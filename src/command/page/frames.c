/* Functions, their packages, and the stacks that they are on. */
#include "analysis/describe.h"
#include "base/memory.h"
#include "base/text.h"
#include "page/parts.h"

/* viewer/src/data.ts says what these mean. */
typedef enum Showing { SHOWING_ALWAYS, SHOWING_WITH_VM, SHOWING_NEVER } Showing;
typedef enum Charge { CHARGE_NONE, CHARGE_OWNER, CHARGE_CALLEE } Charge;

/* About what a table has for a name. */
enum { TABLE_COLUMNS = 32 };

char *page_destination(const Selection *selection, Destination destination) {
    OWNED_STRING whole = mine_describe_destination(selection, destination);
    return text_collapse_arguments(whole, TABLE_COLUMNS);
}

char *page_short_name(const Label *label) {
    char *name = text_collapse_arguments(
        text_width(label->name) > TABLE_COLUMNS ? label->short_name : label->name, TABLE_COLUMNS);
    if (strcmp(name, label->name) == 0) {
        name[0] = '\0';
    }
    return name;
}

static void put_packages(Packet *packet, const Selection *selection) {
    const Packages *packages = &selection->packages;
    ARRAY(PackageId) ids = {0};
    for (PackageId id = 0; id <= interner_count(&packages->names); id++) {
        ARRAY_PUSH(&ids, id);
    }
    json_open_map(packet->json, "packages");
    PUT_NAMES(packet, "name", &ids, packages_name(packages, *row));
    PUT_NUMBERS(packet, "isMine", &ids, *row && packages_is_mine(packages, *row));
    yajl_gen_map_close(packet->json);
    ARRAY_FREE(&ids);
    OWNED_STRING mine = describe_mine(selection);
    put_named(packet, "mine", mine);
}

static void put_names(Packet *packet, const Selection *selection) {
    static const Label blank = {"", "", "", "", ""};
    const Profile *profile = selection->profile;
    ARRAY(Label) labels = {0};
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        ARRAY_PUSH(&labels, id ? *selection_label(selection, id) : blank);
    }
    PUT_NAMES(packet, "name", &labels, row->name);
    PUT_NAMES(packet, "place", &labels, row->place);
    PUT_NEW_NAMES(packet, "shortName", &labels, page_short_name(row));
    PUT_NAMES(packet, "bareName", &profile->functions,
              row->prefix ? profile_string(profile, row->name) : "");
    ARRAY_FREE(&labels);
}

/* Only the functions that some line of the user's can be mostly in have a text. */
static void put_destinations(Packet *packet, const Selection *selection,
                             const FunctionId *callees) {
    const Profile *profile = selection->profile;
    bool *is_callee = memory_allocate(profile->functions.count, sizeof *is_callee);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        is_callee[callees[id]] = true;
    }
    json_open_array(packet->json, "asDestination");
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        OWNED_STRING text =
            is_callee[id] ? page_destination(selection, (Destination){.callee = id}) : NULL;
        put_name(packet, text ? text : "");
    }
    yajl_gen_array_close(packet->json);
    free(is_callee);
}

static void put_functions(Packet *packet, const Selection *selection, const FunctionId *callees) {
    const Profile *profile = selection->profile;
    const Function *first = profile->functions.items;
    json_open_map(packet->json, "functions");
    put_names(packet, selection);
    put_destinations(packet, selection, callees);
    PUT_NUMBERS(packet, "isListed", &profile->functions, selection_lists(selection, row - first));
    PUT_NUMBERS(packet, "package", &profile->functions,
                row > first ? selection_unit(selection, row - first)->package : 0);
    PUT_NUMBERS(packet, "isMine", &profile->functions,
                row > first && selection_unit(selection, row - first)->is_mine);
    PUT_NUMBERS(packet, "layer", &profile->functions, row->layer);
    PUT_NUMBERS(packet, "file", &profile->functions, row->file);
    PUT_NUMBERS(packet, "line", &profile->functions, row->line);
    PUT_NUMBERS(packet, "lastLine", &profile->functions, row->last_line);
    yajl_gen_map_close(packet->json);
}

static void put_locations(Packet *packet, const Profile *profile) {
    json_open_map(packet->json, "locations");
    PUT_NUMBERS(packet, "function", &profile->locations, row->function);
    PUT_NUMBERS(packet, "file", &profile->locations, row->file);
    PUT_NUMBERS(packet, "line", &profile->locations, row->line);
    PUT_NUMBERS(packet, "bytecode", &profile->locations, row->bytecode);
    PUT_NUMBERS(packet, "layer", &profile->locations, row->layer);
    yajl_gen_map_close(packet->json);
}

static Showing showing_of(const Selection *with_vm, StackId stack) {
    return !selection_folds_leaf(with_vm, stack)  ? SHOWING_ALWAYS
           : selection_shows_leaf(with_vm, stack) ? SHOWING_WITH_VM
                                                  : SHOWING_NEVER;
}

static Charge charge_of(const Profile *profile, const StackId *owners, const FunctionId *callees,
                        StackId stack) {
    return owners[stack] == stack                                           ? CHARGE_OWNER
           : callees[stack] != callees[profile->stacks.items[stack].parent] ? CHARGE_CALLEE
                                                                            : CHARGE_NONE;
}

static void put_stacks(Packet *packet, const Selection *selection, const StackId *owners,
                       const FunctionId *callees) {
    const Profile *profile = selection->profile;
    const Stack *first = profile->stacks.items;
    Selection with_vm = *selection;
    with_vm.filter.with_internal = true;
    json_open_map(packet->json, "stacks");
    PUT_NUMBERS(packet, "rowsToParent", &profile->stacks, row - first - row->parent);
    PUT_NUMBERS(packet, "location", &profile->stacks, row->location);
    PUT_NUMBERS(packet, "showing", &profile->stacks, showing_of(&with_vm, row - first));
    PUT_NUMBERS(packet, "charge", &profile->stacks,
                charge_of(profile, owners, callees, row - first));
    yajl_gen_map_close(packet->json);
}

void put_frames(Packet *packet, const Selection *selection) {
    StackId *owners = mine_owners(selection);
    FunctionId *callees = mine_callees(selection, owners);
    put_packages(packet, selection);
    put_functions(packet, selection, callees);
    put_locations(packet, selection->profile);
    put_stacks(packet, selection, owners, callees);
    free(callees);
    free(owners);
}
