#include "layout.h"

static const LuaLayout layouts[] = {
#include "layouts.inc"
};

const LuaLayout *lua_layout_find(unsigned series, unsigned release) {
    for (const LuaLayout *layout = layouts; layout < layouts + COUNT(layouts); layout++) {
        if (layout->series == series && release >= layout->first_release &&
            release <= layout->last_release) {
            return layout;
        }
    }
    return NULL;
}

void lua_layout_add_read_only_flag(LuaLayout *layout) {
    enum { NODE_COUNT_LOG2 = 16, NODES = 40 };
    layout->table_node_count_log2 = NODE_COUNT_LOG2;
    layout->table_nodes = NODES;
}
