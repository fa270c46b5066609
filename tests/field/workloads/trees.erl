#!/usr/bin/env escript
-mode(compile).

tree(0) -> leaf;
tree(Depth) -> {tree(Depth - 1), tree(Depth - 1)}.

count(leaf) -> 0;
count({Left, Right}) -> 1 + count(Left) + count(Right).

main(_) ->
    Main = self(),
    Workers = [spawn(fun() -> Main ! count(tree(16)) end) || _ <- lists:seq(1, 150)],
    io:format("~p~n", [lists:sum([receive Count -> Count end || _ <- Workers])]).
