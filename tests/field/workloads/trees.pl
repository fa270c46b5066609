use v5.20;
use warnings;

sub tree { my $depth = shift; $depth ? [tree($depth - 1), tree($depth - 1)] : undef }
sub size { my $tree = shift; $tree ? 1 + size($tree->[0]) + size($tree->[1]) : 0 }

my $sum;
$sum += size(tree(16)) for 1 .. 12;
say $sum;
