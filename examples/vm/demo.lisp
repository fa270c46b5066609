; Three ways to spend time: in calls, in one slow instruction, and in the collector.

(define (fibonacci n)
  (if (< n 2)
      n
      (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))

(define (range count)
  (set list 0)
  (while count
    (set list (pair count list))
    (set count (- count 1)))
  list)

(define (measure list times)
  (set total 0)
  (while times
    (set total (+ total (length list)))
    (set times (- times 1)))
  total)

(define (churn times)
  (while times
    (range 1000)
    (set times (- times 1))))

(define (main)
  (print (fibonacci 30))
  (set kept (range 100000))
  (print (measure kept 1000))
  (churn 10000))
