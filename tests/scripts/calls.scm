;;; Three phases of known length, and call counts that s7's own profiler gets wrong.
(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(define (count-down n) (if (= n 0) 'done (count-down (- n 1))))
(define (escape k) (k 'out))
(define (fail) (error 'oops "expected"))

(define (spin seconds)
  (do ((end (+ (*s7* 'cpu-time) seconds))) ((> (*s7* 'cpu-time) end))
    (do ((i 0 (+ i 1)) (sum 0 (+ sum i))) ((= i 20000)))))

;; Each phase ends in #t, so that no tail call replaces its frame.
(define (recursing) (fib 25) (spin 0.3) #t)
(define (looping) (count-down 1000000) (spin 0.2) #t)
(define (escaping)
  (do ((i 0 (+ i 1))) ((= i 5000))
    (call/cc escape)
    (catch #t fail (lambda arguments #f)))
  (spin 0.1)
  #t)

(define (measure name phase)
  (let ((start (*s7* 'cpu-time)))
    (phase)
    (format #t "~A ~D~%" name (round (* 1e3 (- (*s7* 'cpu-time) start))))))

(measure "recursing" recursing)
(measure "looping" looping)
(measure "escaping" escaping)
