#include "table/guides.h"

const char *guides_draw(Table *table, Branches branches, bool is_fork) {
    enum { MOST_LEVELS = 64 };
    static const char *const pieces[2][2] = {{"  ", "│ "}, {"└ ", "├ "}};
    char guides[MOST_LEVELS * sizeof "├ "] = "";
    char *end = guides;
    for (size_t level = MIN(branches.count, MOST_LEVELS); level-- > 0;) {
        end = stpcpy(end, pieces[is_fork && level == 0][branches.continuing >> level & 1]);
    }
    return interner_format(&table->strings, "%s", guides);
}
