#!/bin/sh
# Sends Redis a fixed number of commands, has it save from a forked child, and stops it.
set -eu
ask() {
    redis-cli -h 127.0.0.1 -p "$PORT" "$@"
}

redis-benchmark -h 127.0.0.1 -p "$PORT" -c 4 -P 64 -n 128000 -t set,incr,lpush,sadd -q >/dev/null
ask eval 'for i = 1, 200000 do redis.call("zadd", "scores", i * 7919 % 10007, i) end' 0
ask zrange scores 0 9
ask setrange attachment 30000000 x
ask bgsave
until ask info persistence | grep -q rdb_bgsave_in_progress:0; do sleep 0.1; done
ask shutdown nosave
