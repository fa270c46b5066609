<?php

// Fibers, generators, exceptions, collections, code that comes and goes, signals and children.

function descend($depth, $leaf)
{
    if ($depth == 0) {
        return $leaf();
    }
    return 1 + ($depth % 16 ? descend($depth - 1, $leaf)
        : array_map('descend', [$depth - 1], [$leaf])[0]);
}

function fibers($round)
{
    $sum = 0;
    for ($i = 1; $i <= 100; $i++) {
        $outer = new Fiber(function () use ($i, $round) {
            $inner = new Fiber(fn() => descend($i, fn() => Fiber::suspend($i)));
            Fiber::suspend($inner->start());
            try {
                $inner->throw(new RuntimeException('', $round));
            } catch (RuntimeException $thrown) {
                Fiber::suspend($thrown->getCode());
            }
        });
        $sum += $outer->start() + ($i % 3 ? $outer->resume() : 0);
    }
    return $sum;
}

function leaves($depth)
{
    if ($depth == 0) {
        yield from range(1, 20);
    } else {
        yield from leaves($depth - 1);
        yield $depth;
    }
}

function generators()
{
    $sum = 0;
    for ($depth = 0; $depth < 200; $depth += 5) {
        foreach (leaves($depth) as $value) {
            $sum += $value;
            if ($sum % 97 == 0) {
                break;
            }
        }
    }
    return $sum;
}

function freshCode()
{
    $sum = 0;
    for ($i = 1; $i <= 40; $i++) {
        $sum += eval("for (\$x = \$j = 0; \$j < 3000; \$j++) \$x = (\$x + \$j * $i) % 9973;
                      return (fn() => \$x)();");
    }
    return $sum;
}

class Node
{
    public $cycle;

    public function __call($name, $arguments)
    {
        return descend(5, 'time');
    }

    public function __destruct()
    {
        $this->release();
    }
}

function garbage($round)
{
    for ($i = 0; $i < 3000; $i++) {
        $node = new Node();
        $node->cycle = $node;
        $words[$i % 200] = preg_replace_callback('/\d/', fn($m) => "$m[0]$m[0]", "$i:$round");
    }
    usort($words, fn($left, $right) => strcmp($right, $left));
    $round % 2 || gc_collect_cycles();
    return $words[0];
}

function child($round)
{
    if (pcntl_fork() == 0) {
        exit(fibers($round) % 100);
    }
    pcntl_wait($status);
    return pcntl_wexitstatus($status) . ' ' . trim(shell_exec("echo $round"));
}

set_time_limit(600); // PHP then has a timer of its own, and handles SIGPROF
$hasProcessControl = extension_loaded('pcntl');
if ($hasProcessControl) {
    pcntl_async_signals(true);
    pcntl_signal(SIGUSR1, fn() => print(descend(40, fn() => 0) . ' '));
}
for ($round = 1; $round <= 32; $round++) {
    $hasProcessControl && posix_kill(getmypid(), SIGUSR1);
    echo implode(' ', [fibers($round), generators(), freshCode(), garbage($round)]);
    echo $hasProcessControl && $round % 4 == 0 ? ' ' . child($round) : '', "\n";
}
