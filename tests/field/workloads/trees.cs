using System;
using System.Linq;

class Tree {
    Tree left, right;

    static Tree Grow(int depth) =>
        depth == 0 ? null : new Tree { left = Grow(depth - 1), right = Grow(depth - 1) };

    static int Size(Tree tree) => tree == null ? 0 : 1 + Size(tree.left) + Size(tree.right);

    // Two threads, so that the collector has to stop one.
    static void Main() => Console.WriteLine(
        Enumerable.Range(0, 400).AsParallel().WithDegreeOfParallelism(2).Sum(_ => Size(Grow(16))));
}
