(define (tree depth) (if (zero? depth) '() (cons (tree (- depth 1)) (tree (- depth 1)))))
(define (size tree) (if (null? tree) 0 (+ 1 (size (car tree)) (size (cdr tree)))))
(display (do ((round 0 (+ round 1)) (sum 0 (+ sum (size (tree 18))))) ((= round 12) sum)))
