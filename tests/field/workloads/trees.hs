data Tree = Leaf | Node !Tree !Tree

tree :: Int -> Tree
tree 0 = Leaf
tree depth = Node (tree (depth - 1)) (tree (depth - 1))

size :: Tree -> Int
size Leaf = 0
size (Node left right) = 1 + size left + size right

main :: IO ()
main = print (sum [size (tree (16 + turn `mod` 2)) | turn <- [1 .. 100]])
