<?php

function cpuMilliseconds()
{
    $usage = getrusage();
    return 1e3 * ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec'])
        + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e3;
}

function spin($milliseconds = 100)
{
    $stop = cpuMilliseconds() + $milliseconds;
    for ($sum = 0; cpuMilliseconds() < $stop;) {
        for ($i = 0; $i < 100000; $i++) {
            $sum = ($sum * 31 + $i) % 1009; // the loop
        }
    }
    return $sum;
}

function repeat($milliseconds, $work)
{
    $stop = cpuMilliseconds() + $milliseconds;
    while (cpuMilliseconds() < $stop) {
        $work();
    }
}
