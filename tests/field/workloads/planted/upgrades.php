<?php

// Sorts the same releases again for each constraint.

use Composer\Semver\Semver;

require 'Composer/Semver/autoload.php';

$releases = array_map(fn($number) => sprintf('%d.%d.0', $number % 7, $number), range(1, 200));
$found = 0;
for ($minor = 0; $minor < 400; $minor++) {
    $newest = Semver::rsort($releases)[0]; // the slow line
    $found += Semver::satisfies($newest, ">=6.$minor");
}
echo $found, "\n";
