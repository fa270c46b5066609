#!/bin/bash
# Runs its arguments as one step among others, for programs that have no library or no lines.
find "$WORKLOADS" -type f | sort | xargs sha256sum >sums
"$@" # the slow line
gzip -c sums | wc -l >size
