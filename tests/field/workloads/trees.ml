type tree = Leaf | Node of tree * tree

let rec tree depth = if depth = 0 then Leaf else Node (tree (depth - 1), tree (depth - 1))
let rec size = function Leaf -> 0 | Node (left, right) -> 1 + size left + size right
let () = print_int (List.fold_left ( + ) 0 (List.init 100 (fun _ -> size (tree 18))))
