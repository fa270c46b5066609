#!/bin/bash
# Starts its arguments as a child and waits for it, as a service's or a build's script would.
launch() {
    "$@"
}

launch "$@"
exit $?
