<?php

// Runs the function that its first argument names.

require __DIR__ . '/spin.php';

function inner()
{
    yield 1;
    spin();
}

function middle()
{
    yield from inner(); // delegates
}

function outer()
{
    yield from middle();
}

function delegation()
{
    foreach (outer() as $value) {
    }
}

function task()
{
    Fiber::suspend();
    array_map('spin', [100]);
}

function scheduler()
{
    $fiber = new Fiber('task');
    $fiber->start();
    $fiber->resume();
}

function fibers()
{
    (new Fiber('scheduler'))->start();
}

class Lock
{
    public $cycle;

    public function __destruct()
    {
        spin();
    }
}

function holding()
{
    $lock = new Lock();
}

function destructor()
{
    holding();
}

function finalizer()
{
    $lock = new Lock();
    $lock->cycle = $lock;
    $lock = null;
    gc_collect_cycles();
}

function handler()
{
    set_error_handler(fn() => spin());
    trigger_error('expected');
}

function descend($depth)
{
    return $depth ? descend($depth - 1) : spin(200);
}

function deep()
{
    descend(20000);
}

function garbage()
{
    repeat(200, function () {
        for ($i = 0; $i < 20000; $i++) {
            $node = new stdClass();
            $node->self = $node;
        }
    });
    echo gc_status()['runs'];
}

function compiling()
{
    $text = 'if (false) {' . str_repeat('$a = [$b + 1, f($c, "d$e")];', 500) . '}';
    repeat(200, fn() => eval($text));
}

function matching()
{
    $text = str_repeat('ab', 200000) . '!c';
    repeat(200, fn() => preg_match('/[ab]+[cd]c/', $text));
}

function sorting()
{
    $numbers = range(1, 20000);
    repeat(200, function () use ($numbers) {
        shuffle($numbers);
        sort($numbers);
    });
}

function worker()
{
    spin();
    exit(0);
}

function forking()
{
    for ($count = 0; $count < 2; $count++) {
        pcntl_fork() || worker();
    }
    while (pcntl_wait($status) > 0) {
    }
}

function sleeping()
{
    $fiber = new Fiber(fn() => usleep(200000));
    $fiber->start();
}

function limited()
{
    set_time_limit(1);
    spin(20000);
}

// A server's requests do this: each new function takes the memory of the last.
function reloading()
{
    foreach (['first', 'other', 'third'] as $name) {
        file_put_contents("$name.php", '<?php spin(80);');
        require "$name.php";
    }
}

// What a script can see of an extension or a hook.
function surroundings()
{
    echo json_encode([get_loaded_extensions(), get_loaded_extensions(true), ini_get_all()]);
}

if (getenv('WAITS')) {
    echo "ready\n";
    fgets(STDIN);
}
$argv[1]();
