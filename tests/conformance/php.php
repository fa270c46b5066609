<?php // phpcs:disable PSR12.Files.FileHeader, PSR12.Files.OpenTag
// name: PHP
// command: php
// version: {command} --version
// releases: 8\.[1245]
// run: {command} -n {file}
// layers: script runtime
// callback under: array_map

define('WORK', (int) getenv('WORK'));

function clock()
{
    $usage = getrusage();
    return 1000 * ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec'])
        + intdiv($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec'], 1000);
}

function light($stop)
{
    while (clock() < $stop) {
        for ($i = 0; $i < 500000; $i++) {
            $sum = ($i * $i * 31 + $i) % 1009 + ($i * 7 + 3) % 13;
        }
    }
}

function heavy($stop)
{
    while (clock() < $stop) {
        for ($i = 0; $i < 500000; $i++) {
            $sum = ($i * $i * 31 + $i) % 1009 + ($i * 7 + 3) % 13; // the hot line
        }
    }
}

function outer()
{
    $start = clock();
    light($start + WORK); // the light call
    $middle = clock();
    heavy($middle + 2 * WORK); // the heavy call
    printf("took light %d\ntook heavy %d\n", $middle - $start, clock() - $middle);
}

function churn()
{
    for ($i = 0; $i < 2000; $i++) {
        $sum = ($i * $i * 31 + $i) % 1009;
    }
    return $sum;
}

function descend($levels)
{
    $levels > 1 ? descend($levels - 1) : churn();
}

function recursing()
{
    descend(12);
}

function fail()
{
    churn();
    throw new RuntimeException();
}

function attempt()
{
    fail();
}

function recover()
{
    churn();
}

function raising()
{
    try {
        attempt();
    } catch (RuntimeException) {
        recover();
    }
}

function visit()
{
    churn();
}

function visiting()
{
    array_map('visit', [0]);
}

function produce()
{
    for ($round = 0; $round < 2; $round++) {
        churn();
        yield;
    }
}

function consume()
{
    churn();
}

function resuming()
{
    foreach (produce() as $nothing) {
        consume();
    }
}

function measure($phase)
{
    $start = clock();
    while (clock() < $start + WORK) {
        for ($round = 0; $round < 300; $round++) {
            $phase();
        }
    }
    printf("took %s %d\n", $phase, clock() - $start);
}

function hear()
{
    fgets(STDIN); // the blocked line
}

function idle()
{
    echo "listening\n";
    array_map('hear', [0]);
}

echo "ready\n";
fgets(STDIN);
outer();
foreach (['recursing', 'raising', 'visiting', 'resuming'] as $phase) {
    measure($phase);
}
idle();
exit(3);
