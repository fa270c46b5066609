/*
 * Runs a script in a Lua whose allocator takes small blocks from a pool, and the rest from malloc.
 */
#include <lauxlib.h>
#include <lualib.h>

#include "program.h"

enum { SMALL = 128, POOL_SIZE = 1 << 16 };

typedef union Cell {
    union Cell *next;
    _Alignas(16) char bytes[SMALL];
} Cell;

static Cell pool[POOL_SIZE];

static void *allocate(void *context, void *old, size_t old_size, size_t size) {
    Cell **first_free = context;
    void *block = size > SMALL ? malloc(size) : NULL;
    if (size > 0 && size <= SMALL) {
        block = *first_free;
        *first_free = (*first_free)->next;
    }
    if (old && block) {
        memcpy(block, old, old_size < size ? old_size : size);
    }
    if (old && old_size <= SMALL) {
        ((Cell *)old)->next = *first_free;
        *first_free = old;
    } else {
        free(old);
    }
    return block;
}

int main(int argc, char **argv) {
    Cell *first_free = NULL;
    void *context = NULL;
    for (Cell *cell = pool; cell < pool + POOL_SIZE; cell++) {
        cell->next = first_free;
        first_free = cell;
    }
    lua_State *state = lua_newstate(allocate, &first_free);
    luaL_openlibs(state);
    lua_getallocf(state, &context);
    CHECK(context == &first_free && argc == 2 && luaL_dofile(state, argv[1]) == LUA_OK);
    lua_close(state);
    return 0;
}
