# Builds an inverted index of made-up documents, and replaces them as it goes.
use strict;
use warnings;

my $state = 1;
sub below { $state = ($state * 75 + 74) % 65537; return $state % $_[0] }

my @words = map { join '', map { chr(97 + below(26)) } 0 .. 2 + below(9) } 1 .. 6000;
my (%documents, %postings);
for my $step (1 .. 4800) {
    my $id = below(2500);
    if (my $old = delete $documents{$id}) {
        delete $postings{$_}{$id} for @{ $old->{words} };
    }
    my $text = join ' ', map { $words[ below(1 + below(6000)) ] } 0 .. 10 + below(50);
    my @split = split / /, $text;
    $documents{$id} = { text => $text, words => \@split };
    push @{ $postings{ $split[$_] }{$id} }, "$step:$_" for 0 .. $#split;
}

my $sum = 0;
for my $word (sort keys %postings) {
    my $lists = $postings{$word};
    $sum = ($sum * 31 + unpack '%32C*', join ',', $word, map {@$_} values %$lists) % 1000003;
}
$sum = ($sum * 31 + unpack '%32C*', $documents{$_}{text}) % 1000003 for sort keys %documents;
print "$sum\n";
