;; Has s7's lint check its own source. Some lists in its report are in the order of their addresses,
;; so this prints only how many of each letter the report has.
(load "lint.scm")
(let ((report (call-with-output-string (lambda (port) (lint "lint.scm" port))))
      (counts (make-int-vector 26)))
  (for-each (lambda (letter)
              (when (char<=? #\a letter #\z)
                (let ((index (- (char->integer letter) (char->integer #\a))))
                  (set! (counts index) (+ (counts index) 1)))))
            report)
  (display counts))
