def tree(depth) = depth.zero? ? nil : [tree(depth - 1), tree(depth - 1)]
def size(tree) = tree ? 1 + size(tree[0]) + size(tree[1]) : 0

puts Array.new(2) { Thread.new { 30.times.sum { size(tree(16)) } } }.sum(&:value)
