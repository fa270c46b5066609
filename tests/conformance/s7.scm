;; name: s7
;; command: s7-host
;; version: {command} {file}
;; releases: 10\.5|11\.4
;; run: {command} {file}
;; layers: script runtime
;; callback under: g_sort
;; lacks lines: s7's time is known by function

;; The host has no option that prints the version.
(when (member (getenv "WORK") '(#f ""))
  (format *stderr* "~A.~A" (*s7* 'major-version) (*s7* 'minor-version))
  (exit))

(define work (string->number (getenv "WORK")))

(define (clock)
  (floor (* 1000 (*s7* 'cpu-time))))

(define (say text)
  (format #t "~A~%" text)
  (flush-output-port))

(define (light stop)
  (do () ((>= (clock) stop))
    (do ((i 0 (+ i 1)) (x 1 (modulo (+ (* x 31) i) 1009))) ((= i 100000)))))

(define (heavy stop)
  (do () ((>= (clock) stop))
    (do ((i 0 (+ i 1)) (x 1 (modulo (+ (* x 31) i) 1009))) ((= i 100000)))))

(define (outer)
  (let ((start (clock)))
    (light (+ start work))
    (let ((middle (clock)))
      (heavy (+ middle (* 2 work)))
      (format #t "took light ~D~%took heavy ~D~%" (- middle start) (- (clock) middle)))))

;; From here on, functions end in #f so that no tail call replaces their frames.
(define (churn)
  (do ((i 0 (+ i 1)) (x 1 (modulo (+ (* x 31) i) 1009))) ((= i 2000))))

(define (descend levels)
  (if (> levels 1) (descend (- levels 1)) (churn))
  #f)

(define (recursing) (descend 12) #f)

(define (fail) (churn) (throw 'failure) #f)
(define (attempt) (fail) #f)
(define (recover . details) (churn) #f)
(define (raising) (catch 'failure attempt list) (recover) #f)

(define (visit left right) (churn) #f)
(define (visiting) (sort! (vector 1 2) visit) #f)

;; A coroutine of continuations: `produce` leaves by `yield`, and is entered again by `resume`.
(define (produce yield) (call/cc yield) (churn) #f)
(define (consume) (churn) #f)
(define (resuming)
  (let ((resume (call/cc produce)))
    (when resume (consume) (resume #f)))
  #f)

(define (measure name phase)
  (do ((start (clock))) ((>= (clock) (+ start work))
                         (format #t "took ~A ~D~%" name (- (clock) start)))
    (do ((i 0 (+ i 1))) ((= i 50)) (phase))))

(define (hear left right) (read-line *stdin*) #f)
(define (idle) (say "listening") (sort! (vector 1 2) hear) #f)

(say "ready")
(read-line *stdin*)
(outer)
(measure "recursing" recursing)
(measure "raising" raising)
(measure "visiting" visiting)
(measure "resuming" resuming)
(idle)
(exit 3)
