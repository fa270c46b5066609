# name: bash
# command: bash
# version: {command} --version
# releases: 5\.[1-3]
# run: {command} {file}
# layers: script native
# lacks native callers: a shell's C folds into its script's frames
# lacks coroutines: the language has no coroutines

# Sets `now`, from the user and system time that the kernel gives in hundredths of a second.
clock() {
    read -r _ _ _ _ _ _ _ _ _ _ _ _ _ user system _ <"/proc/$$/stat"
    now=$((10 * (user + system)))
}

light() {
    while clock && ((now < $1)); do
        for ((i = 0; i < 2500; i++)); do x=$(((x * 31 + i) % 1009)); done
    done
}

heavy() {
    while clock && ((now < $1)); do
        for ((i = 0; i < 2500; i++)); do x=$(((x * 31 + i) % 1009)); done # the hot line
    done
}

outer() {
    clock
    start=$now
    light $((start + WORK)) # the light call
    middle=$now
    heavy $((middle + 2 * WORK)) # the heavy call
    echo "took light $((middle - start))"
    echo "took heavy $((now - middle))"
}

churn() {
    for ((i = 0; i < 1200; i++)); do x=$(((x * 31 + i) % 1009)); done
}

descend() {
    if (($1 > 1)); then descend $(($1 - 1)); else churn; fi
}

recursing() {
    descend 12
}

# The nearest that a shell has to an exception: this `return` leaves an eval and a loop too.
fail() {
    churn
    while true; do eval 'return 1'; done
}

attempt() {
    fail || return
}

recover() {
    churn
}

raising() {
    attempt || recover
}

visit() {
    churn
}

visiting() {
    kill -USR1 $$
    : # A trap runs before the next command at the latest.
}

# It runs twice as long as most, since the clock is coarse. To read it is slow, and in no phase.
measure() {
    clock
    start=$now
    while clock && ((now < start + 2 * WORK)); do
        for _ in {1..12}; do "$1"; done
    done
    echo "took $1 $((now - start))"
}

hear() {
    read -r _ # the blocked line
}

idle() {
    echo listening
    kill -USR2 $$
    :
}

trap visit USR1
trap hear USR2
echo ready
read -r _
outer
measure recursing
measure raising
measure visiting
idle
exit 3
