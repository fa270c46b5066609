;;; Prints what probes or markers could disturb.
(define (show . all) (format #t "~{~S~^ ~}~%" all))

(define (documented x) "Adds one." (+ x 1))
(define-macro (twice x) `(* 2 ,x))
(show (procedure-source documented) (procedure-source twice) (documentation documented))
(show (object->string documented :readable) (object->string twice :readable))
(show (equivalent? (lambda (x) x) (lambda (x) x)) ((object->let documented) 'source))
(show (pair-line-number (cddr (procedure-source documented))) ((copy documented) 1))

(define data (list 'lambda (list 'x) (list '+ 'x 1)))
(show ((eval data) 1) data)

(define (rest . all) (car all))
(define (both) (values 1 2))
(define (pass-on) (both))
(define (own-name) (*function*))
(define (use) (list (rest 1) (rest 2 3) (+ (pass-on)) (car (own-name))))
(show (use) (use))

;; Jumps into a dynamic-wind, from calls that are deeper and shallower than it.
(define trail ())
(define (note what) (set! trail (cons what trail)))
(define saved #f)
(define (save k) (set! saved k))
(define (enter) (note 'in))
(define (leave) (note 'out))
(define (inside) (call/cc save) (note 'body))
(define (jump) (saved #f))
(define (jump-deeper) (jump) #t)
(define (wind jumper)
  (let ((left 2))
    (dynamic-wind enter inside leave)
    (set! left (- left 1))
    (when (>= left 0) (jumper))))
(wind jump)
(wind jump-deeper)
(show (reverse trail))

(define (on-unwind what value) (show what value))
(define (arrange) (dynamic-unwind on-unwind 'left))
(define (unwound) (arrange) (show 'inside) 3)
(unwound)

(define (same x) x)
(define wrapped
  (openlet (inlet 'make-iterator (lambda all (make-iterator (map same '(1 2 3)))))))
(show (map values wrapped))
