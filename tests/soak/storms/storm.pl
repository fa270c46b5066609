# Threads, forks, signals, exceptions, callbacks, deep stacks, and code that comes and goes.
use strict;
use warnings;
no warnings 'recursion';    ## no critic (ProhibitNoWarnings)
use Config;
use if $Config{useithreads}, 'threads';
use List::Util  qw(first reduce sum);
use POSIX       qw(_exit);
use Symbol      qw(delete_package);
use Time::HiRes qw(setitimer ITIMER_PROF);

sub descend {
    my ($depth) = @_;
    return $depth && 1 + descend($depth - 1);
}

package Noisy {
    use overload '<=>' => sub { main::descend(2) && $_[0][0] <=> $_[1][0] };
    sub TIESCALAR { return bless [1], shift }
    sub FETCH     { return main::descend(3) }
    sub DESTROY   { return main::descend(3) }
}

sub jump { goto &descend }

sub throw {
    my ($depth) = @_;
    die "thrown\n" if !$depth;
    return first { eval { throw($depth - 1) } // die $@ } 1;
}

# The package is deleted while its sub still runs.
sub fresh_code {
    my ($seed) = @_;
    ## no critic (ProhibitStringyEval)
    my $made = eval "package Made$seed; sub made { main::sum(map { \$_ * $seed % 97 } 1 .. 300) } \\&made";
    delete_package("Made$seed");
    return $made->();
}

sub callbacks {
    my ($seed) = @_;
    tie my $tied, 'Noisy';
    my @sorted = sort { $a <=> $b } map { bless [ $_ * 37 % 101 ], 'Noisy' } 1 .. 40;
    my $text   = 'ab' x 40;
    $text =~ s/a(?{ jump(2) })/descend($tied)/ge;
    my $caught = eval { throw($seed % 9) } // length $@;
    return reduce { $a + jump($b % 7) } $sorted[-1][0], length $text, $caught, 1 .. 50;
}

sub work {
    my ($rounds) = @_;
    return sum map { fresh_code($_) + callbacks($_) } 1 .. $rounds;
}

sub in_threads {
    return 4 * work(10) if !$Config{useithreads};
    return sum map { $_->join } map { threads->create(\&work, 10) } 1 .. 4;
}

sub in_child {
    my ($status) = @_;
    my $child = fork // die "fork: $!\n";
    if (!$child) {
        work(5);
        _exit($status);
    }
    1 while waitpid($child, 0) < 0;
    return $? >> 8;
}

# A signal that arrives on a thread that is starting can crash Perl, so the timer runs only here.
sub under_signals {
    local $SIG{PROF} = sub { descend(5) };
    setitimer(ITIMER_PROF, 0.001, 0.001);
    my $total = work(30);
    setitimer(ITIMER_PROF, 0);
    return $total;
}

local $| = 1;
my $round = 0;
for my $module (qw(Data/Dumper Digest/SHA Storable Digest/MD5 Socket Math/BigInt)) {
    require "$module.pm";    ## no critic (RequireBarewordIncludes)
    print join(' ', under_signals(), in_threads(), in_child($round++), descend(20_000), `echo $module`);
}
