tree <- function(depth) if (depth == 0) NULL else list(tree(depth - 1), tree(depth - 1))
size <- function(tree) if (is.null(tree)) 0 else 1 + size(tree[[1]]) + size(tree[[2]])
print(sum(replicate(8, size(tree(15)))))
