#include "base/array.h"
#include "base/memory.h"
#include "lua/language.h"
#include "unit.h"

#include <string.h>

static void list_definition(void *list, const SeamFunctionInfo *info) {
    OWNED_STRING text =
        memory_format("%s%s%s(%s)%u-%u ", info->prefix, info->prefix[0] ? info->separator : "",
                      info->name, info->parameters, info->line, info->last_line);
    bytes_append(list, text, strlen(text));
}

static void expect(const char *source, const char *definitions) {
    Bytes list = {0};
    bytes_append(&list, "", 0);
    lua_language.scan(source, strlen(source), list_definition, &list);
    assert_string_equal(list.items, definitions);
    ARRAY_FREE(&list);
}

TEST(statements_and_assignments_name_functions) {
    expect("function a.b:c(x, y, ...) end", "a.b:c(self,x,y)1-1 ");
    expect("local f <const> = function() end", "f()1-1 ");
    expect("a, b.c = 1, function() end", "b.c()1-1 ");
    expect("t['on-key'] = function() end t[OP] = function() end", "t.on-key()1-1 t[OP]()1-1 ");
    expect("M.f = M.f or function() end", "M.f()1-1 ");
}

TEST(fields_are_named_by_their_tables) {
    expect("local M = {n = 1, sub = {f = function() end}, g = function() end}",
           "M.sub.f()1-1 M.g()1-1 ");
    expect("setmetatable(t, {__index = function() end})", "__index()1-1 ");
}

TEST(arguments_results_and_items_are_anonymous) {
    expect("x = wrap(function() end)", "()1-1 ");
    expect("x = 1 return 2, function() end", "()1-1 ");
    expect("t = {a = 1, function() end}", "()1-1 ");
    expect("if x == function() end then end", "()1-1 ");
}

/* The lines are those that `luac -l` gives. */
TEST(lines_count_as_luas_do) {
    expect("function\nf\n() for i = 1, 2 do if i then end end\nend", "f()1-4 ");
    expect("local function\nf\n()\nend", "f()3-4 ");
    expect("--[==[ end\n]] ]==] s = 'a\\\nend' .. [[\r\nfunction]] -- end\rfunction f() end",
           "f()5-5 ");
}

TEST(any_text_is_safe_to_scan) {
    static const char *const pieces[] = {"function ", "end ", "local ", "a", ".", ":",    ",",  "=",
                                         "(",         ")",    "{",      "}", "[", "]",    "[[", "'",
                                         "\\",        "--",   "\n",     "<", ">", " or ", "1"};
    uint64_t seed = 1;
    Bytes list = {0};
    for (int round = 0; round < 20000; round++) {
        Bytes source = {0};
        for (uint32_t left = 1 + random_below(&seed, 40); left > 0; left--) {
            const char *piece = pieces[random_below(&seed, round % 2 ? COUNT_OF(pieces) : 14)];
            bytes_append(&source, piece, strlen(piece));
        }
        lua_language.scan(source.items, source.count, list_definition, &list);
        ARRAY_FREE(&source);
    }
    assert_true(list.count > 0);
    ARRAY_FREE(&list);
}

RUN_TESTS(T(statements_and_assignments_name_functions), T(fields_are_named_by_their_tables),
          T(arguments_results_and_items_are_anonymous), T(lines_count_as_luas_do),
          T(any_text_is_safe_to_scan))
