# Makes a manual page of Perl's own list of messages, and an index of the words in that page.
use strict;
use warnings;
use Config;
use List::Util qw(any);
use Pod::Man;

my $parser = Pod::Man->new(date => '2024-01-01');
$parser->output_string(\my $page);
$parser->parse_file("$Config{privlibexp}/pod/perldiag.pod");

my @index;
for my $word (split q{ }, $page) {
    push @index, $word if !any { $_ eq $word } @index;    # the slow line
}
print scalar(@index), " words\n";
