# The programs of test_perl.py: cases.pl NAME... Each call of `spin` takes the same CPU time.
use strict;
use warnings;
use utf8;
use feature qw(lexical_subs);
use Digest::SHA;
use List::Util  qw(any first max);
use POSIX       ();
use Sub::Util   qw(set_subname);
use Time::HiRes qw(clock_gettime CLOCK_THREAD_CPUTIME_ID);

my $SECONDS = 0.04;

sub repeat {
    my ($work) = @_;
    my $stop = clock_gettime(CLOCK_THREAD_CPUTIME_ID) + $SECONDS;
    $work->() while clock_gettime(CLOCK_THREAD_CPUTIME_ID) < $stop;
    return 0;
}

sub spin {
    my $stop = clock_gettime(CLOCK_THREAD_CPUTIME_ID) + $SECONDS;    # the start of spin
    my $x    = 1;
    while (clock_gettime(CLOCK_THREAD_CPUTIME_ID) < $stop) {
        $x = ($x * 31 + $_) % 1009 for 1 .. 10_000;    # the hot line
    }
    return 0;
}

package Tied {
    sub TIESCALAR { return bless [], shift }
    sub FETCH     { return main::spin() }
}

package Money {
    use overload '+' => \&add;
    sub add     { return main::spin() }
    sub DESTROY { return main::spin() }
}

package Missing {
    sub AUTOLOAD { return main::spin() }
}

sub jumped { return spin() }
sub jump   { goto &jumped }

## no critic (ProhibitStringyEval, ProhibitFormats)
format REPORT =
@<
spin()
.

sub names {
    my sub lexical { return spin() }
    my $closure = sub { spin() };
    eval 'sub größe { spin() } 1' and main->can('größe')->();
    lexical();
    $closure->();
    set_subname('Named::later', $closure)->();
    Missing->method;
    jump();
    eval "1;\nspin()" for 1, 2;
    local $~ = 'REPORT';
    write;
    return;
}

sub loading {
    require Shop::Cart;    # the require
    Shop::Cart->new->total;
    return;
}

sub compiling {
    my $text = join '', map {"my \$x$_ = \$_[0] ? $_ : [ \$_[1] + $_ ];\n"} 1 .. 200;
    return repeat(sub { eval "sub { $text }" });
}

sub by_name { return spin() }
sub handler { return spin() }

sub callbacks {
    my @sorted = sort { spin() } 1, 2;    # the sort
    @sorted = sort by_name 1, 2;
    first { spin() } 1;
    tie my $tied, 'Tied';
    my $value = $tied;
    $value = bless([], 'Money') + 1;
    local $SIG{USR1} = \&handler;
    kill USR1 => $$;
    $value =~ s/0/spin()/e;
    $value =~ /(?{ spin(); 1 })/;    # the pattern
    return;
}

# After an eval in a callback, Perl runs the rest of that callback in one more loop.
sub inner {
    eval { die "caught\n" };
    return spin();
}

sub middle {
    eval {1};
    return any { inner() } 1;
}

sub nested {
    eval { die "caught\n" };
    return first { eval {1}; middle() } 1;
}

sub builtins {
    my @numbers = map { $_ * 7919 % 10_007 } 1 .. 10_000;
    my $text    = "@numbers";
    my $digest  = Digest::SHA->new(256);
    repeat(sub { my @sorted = sort { $a <=> $b } @numbers });
    repeat(sub { $text =~ /(\d+) \1 \1/ });
    repeat(sub { $digest->add($text) });
    repeat(sub { max @numbers });
    return;
}

sub left  { return spin() }
sub right { return spin() }

sub branch {
    my ($side) = @_;
    if ($side == 1) {
        left();    # the first branch
    }
    elsif ($side == 2) {
        right();    # the second branch
    }
    elsif ($side == 3) {
        main->by_name;    # the third branch
    }
    return;
}

sub turns {
    my $turns = 0;
    while ($turns++ ? !spin() && 0 : 1) {    # the condition
        $turns++;
    }
    return;
}

sub lines {
    branch($_) for 1 .. 3;
    return turns();
}

sub loops {
    my $turns = sub {
        for (1 .. 1000) {
            for my $turn (1) { }
        }
    };
    repeat($turns) for 1 .. 3;
    return;
}

sub listening {
    local $| = 1;
    print "ready\n";
    return scalar readline STDIN;
}

sub descend {
    my ($levels) = @_;
    no warnings 'recursion';    ## no critic (ProhibitNoWarnings)
    return $levels ? descend($levels - 1) : spin();
}

sub deep { return descend(50_000) }

sub threaded {
    require threads;
    my @threads = map { threads->create($_) } \&left, \&right;
    $_->join for @threads;
    return;
}

sub forking {
    left();
    my $child = fork // die "fork: $!\n";
    if (!$child) {
        right();
        POSIX::_exit(0);
    }
    waitpid $child, 0;
    return;
}

sub waiting {
    select undef, undef, undef, 0.1;    ## no critic (ProhibitSleepViaSelect)
    Time::HiRes::sleep(0.1);
    system 'sleep', '0.1';
    return;
}

my $has_ending;
sub ending { return $has_ending = 1 }
END { spin() if $has_ending }

main->can($_)->() for @ARGV;
