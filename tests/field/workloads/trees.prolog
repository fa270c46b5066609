:- initialization(main, main).

tree(0, leaf) :- !.
tree(Depth, node(Left, Right)) :- Below is Depth - 1, tree(Below, Left), tree(Below, Right).

size(leaf, 0).
size(node(Left, Right), Size) :- size(Left, L), size(Right, R), Size is 1 + L + R.

main :- aggregate_all(sum(Size), (between(1, 20, _), tree(16, Tree), size(Tree, Size)), Sum),
    writeln(Sum).
