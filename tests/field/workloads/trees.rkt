#lang racket/base
(define (tree depth) (if (zero? depth) '() (cons (tree (- depth 1)) (tree (- depth 1)))))
(define (size tree) (if (null? tree) 0 (+ 1 (size (car tree)) (size (cdr tree)))))
(for/sum ([round 200]) (size (tree 18)))
