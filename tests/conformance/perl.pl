# name: Perl
# command: perl
# version: {command} -e 'print $^V'
# releases: 5\.(2[68]|3[02468]|4[04])
# run: {command} {file}
# layers: script runtime
# callback under: CORE::sort
# lacks coroutines: the language has no coroutines

use strict;
use warnings;
use IO::Handle;
use List::Util qw(first);
use Time::HiRes qw(clock_gettime CLOCK_PROCESS_CPUTIME_ID);

my $work = $ENV{WORK};

sub now { return 1000 * clock_gettime(CLOCK_PROCESS_CPUTIME_ID) }

sub light {
    my ($stop) = @_;
    my $x = 1;
    while (now() < $stop) {
        $x = ($x * 31 + $_) % 1009 for 1 .. 150_000;
    }
    return;
}

sub heavy {
    my ($stop) = @_;
    my $x = 1;
    while (now() < $stop) {
        $x = ($x * 31 + $_) % 1009 for 1 .. 150_000;    # the hot line
    }
    return;
}

sub outer {
    my $start = now();
    light($start + $work);    # the light call
    my $middle = now();
    heavy($middle + 2 * $work);    # the heavy call
    printf "took light %d\ntook heavy %d\n", $middle - $start, now() - $middle;
    return;
}

sub churn {
    my $x = 1;
    $x = ($x * 31 + $_) % 1009 for 1 .. 300;
    return 0;
}

sub descend {
    my ($levels) = @_;
    return $levels > 1 ? descend($levels - 1) : churn();
}

sub recursing { return descend(12) }

sub fail {
    churn();
    die "failed\n";
}

sub attempt { return fail() }

sub recover { return churn() }

sub raising { return eval { attempt() } // recover() }

sub visit { return churn() }

sub visiting {
    my @sorted = sort visit 1, 2;
    return;
}

sub measure {
    my ($name, $phase) = @_;
    my $start = now();
    while (now() < $start + $work) {
        $phase->() for 1 .. 500;
    }
    printf "took %s %d\n", $name, now() - $start;
    return;
}

sub hear {
    return readline STDIN;    # the blocked line
}

sub idle {
    print "listening\n";
    return first \&hear, 1;
}

STDOUT->autoflush;
print "ready\n";
readline STDIN;
outer();
measure(recursing => \&recursing);
measure(raising   => \&raising);
measure(visiting  => \&visiting);
idle();
exit 3;
