(defun tree (depth) (if (zerop depth) nil (cons (tree (1- depth)) (tree (1- depth)))))
(defun size (tree) (if tree (+ 1 (size (car tree)) (size (cdr tree))) 0))
(print (loop repeat 150 sum (size (tree 18))))
