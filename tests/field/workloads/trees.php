<?php
function tree($depth) { return $depth ? [tree($depth - 1), tree($depth - 1)] : null; }
function size($tree) { return $tree ? 1 + size($tree[0]) + size($tree[1]) : 0; }
echo array_sum(array_map(fn() => size(tree(16)), range(1, 80))), "\n";
