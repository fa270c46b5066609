<?php

// Times its own phases, and prints them for tests/truth.py.

require __DIR__ . '/spin.php';

function arithmetic()
{
    for ($sum = $i = 0; $i < 200000; $i++) {
        $sum = ($sum * 31 + $i) % 1009; // the loop
    }
}

function before($left, $right)
{
    return $left % 1009 <=> $right % 1009;
}

function sorting()
{
    $numbers = range(1, 4000);
    usort($numbers, 'before');
}

function encoding()
{
    json_decode(json_encode(array_fill(0, 5000, ['name' => 'cart', 'total' => 1.5])));
}

function collecting()
{
    for ($i = 0; $i < 20000; $i++) {
        $node = new stdClass();
        $node->self = $node;
    }
}

function numbers()
{
    for ($i = 0; $i < 50000; $i++) {
        yield $i;
    }
}

function generating()
{
    foreach (numbers() as $number) {
    }
}

$phases = ['arithmetic' => 3, 'sorting' => 2, 'encoding' => 2, 'collecting' => 1,
           'generating' => 1];
foreach ($phases as $phase => $share) {
    $start = cpuMilliseconds();
    repeat(150 * $share, $phase);
    printf("truth time %s %d\n", $phase, 1e6 * (cpuMilliseconds() - $start));
}
echo "truth stack sorting;usort;before\n";
echo "truth stack generating;numbers\n";
echo 'truth line arithmetic ', (new ReflectionFunction('arithmetic'))->getStartLine() + 3, " 0.6\n";
echo "truth layer gc 0.02\n";
