<?php

function leaf()
{
}

function fib($n)
{
    return $n < 2 ? $n : fib($n - 1) + fib($n - 2);
}

function fail()
{
    throw new RuntimeException();
}

function produce($count = 10)
{
    for ($i = 0; $i < $count; $i++) {
        yield leaf();
    }
}

function task()
{
    Fiber::suspend();
    leaf();
}

function abandoned()
{
    Fiber::suspend();
}

function round100()
{
    for ($round = 0; $round < 100; $round++) {
        try {
            fail();
        } catch (RuntimeException) {
            leaf();
        }
        foreach (produce() as $nothing) {
        }
        array_map('leaf', [1, 2, 3]);
        $fiber = new Fiber('task');
        $fiber->start();
        (new Fiber('abandoned'))->start();
        $fiber->resume();
    }
}

function quit()
{
    exit(0);
}

register_shutdown_function('leaf');
round100();
echo fib(20), "\n";
quit();
