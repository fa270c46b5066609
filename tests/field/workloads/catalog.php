<?php

// Prints a composer.json whose packages are all in itself, so that Composer needs no network.

function release($number, $release, $count)
{
    $major = intdiv($release, 20) + 1;
    $needs = [];
    for ($need = 0; $need < 5 && $number + 1 < $count; $need++) {
        $other = mt_rand($number + 1, min($number + 20, $count - 1));
        $needs["shop/part$other"] = sprintf('^%d.%d || ^%d.0', $major, mt_rand(0, 15), $major + 1);
    }
    return ['name' => "shop/part$number", 'version' => sprintf('%d.%d.0', $major, $release % 20),
            'type' => 'metapackage', 'require' => (object) $needs];
}

$count = (int) $argv[1];
$packages = [];
mt_srand(1);
for ($number = 0; $number < $count; $number++) {
    for ($release = 0; $release < 60; $release++) {
        $packages[] = release($number, $release, $count);
    }
}
$repositories = [['type' => 'package', 'package' => $packages], ['packagist.org' => false]];
echo json_encode(['name' => 'shop/site', 'version' => '1.0.0', 'require' => ['shop/part0' => '*'],
                  'repositories' => $repositories]);
