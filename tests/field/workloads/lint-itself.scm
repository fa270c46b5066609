;; Has s7's lint check the Scheme of s7's own profiler.
(load "lint.scm")
(lint "profile.scm")
