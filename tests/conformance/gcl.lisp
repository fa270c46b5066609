;; name: GCL
;; command: gcl
;; version: {command} -batch -eval (princ(lisp-implementation-version))
;; releases: 2\.6\.14
;; run: {command} -f {file}
;; layers: script runtime
;; callback under: COMMON-LISP::MAPC
;; lacks coroutines: the language has no coroutines
;; lacks lines: GCL keeps no lines

(defvar *work* (parse-integer (si::getenv "WORK")))

(defun clock ()
  (multiple-value-bind (user children system) (get-internal-run-time)
    (floor (* 1000 (+ user system)) internal-time-units-per-second)))

(defun light (stop)
  (loop while (< (clock) stop) do (dotimes (i 1000) (if (< i 0) (print i)))))

(defun heavy (stop)
  (loop while (< (clock) stop) do (dotimes (i 1000) (if (< i 0) (print i)))))

(defun outer ()
  (let ((start (clock)) middle)
    (light (+ start *work*))
    (setq middle (clock))
    (heavy (+ middle (* 2 *work*)))
    (format t "took light ~d~%took heavy ~d~%" (- middle start) (- (clock) middle))))

(defun churn ()
  (dotimes (i 200) (if (< i 0) (print i))))

(defun descend (levels)
  (if (> levels 1) (descend (1- levels)) (churn)))

(defun recursing ()
  (descend 12))

(defun fail ()
  (churn)
  (throw 'failure nil))

(defun attempt ()
  (fail))

(defun recover ()
  (churn))

(defun raising ()
  (catch 'failure (attempt))
  (recover))

(defun visit (item)
  (churn))

(defun visiting ()
  (mapc #'visit '(0)))

;; It runs twice as long as most, since the clock is coarse.
(defun measure (phase)
  (let ((start (clock)))
    (loop while (< (clock) (+ start (* 2 *work*))) do (dotimes (i 20) (funcall phase)))
    (format t "took ~(~a~) ~d~%" phase (- (clock) start))))

(defun hear (item)
  (read-line *standard-input* nil))

(defun idle ()
  (format t "listening~%")
  (finish-output)
  (mapc #'hear '(0)))

(format t "ready~%")
(finish-output)
(read-line)
(outer)
(dolist (phase '(recursing raising visiting)) (measure phase))
(idle)
(si::bye 3)
