# Two threads make records and two others parse them, so many blocks are freed by another thread.
use strict;
use warnings;
use threads;
use Thread::Queue;

my $queue = Thread::Queue->new;
$queue->limit = 64;

sub produce {
    my ($state) = @_;
    for (1 .. 650) {
        my %fields;
        for (1 .. 150) {
            $state = ($state * 75 + 74) % 65537;
            $fields{"key$state"} = [ 'v' x ($state % 90), $state ];
        }
        $queue->enqueue(join ';', map { join '=', $_, @{ $fields{$_} } } keys %fields);
    }
    return;
}

sub consume {
    my ($sum, @recent) = (0);
    while (defined(my $record = $queue->dequeue)) {
        push @recent, [ map { [ split /=/ ] } split /;/, $record ];
        $sum += unpack '%32C*', join '', map {@$_} @{ shift @recent } if @recent > 100;
    }
    $sum += unpack '%32C*', join '', map {@$_} map {@$_} @recent;
    return $sum;
}

my @producers = map { threads->create(\&produce, $_) } 1, 2;
my @consumers = map { threads->create({ scalar => 1 }, \&consume) } 1, 2;
$_->join for @producers;
$queue->end;
print $consumers[0]->join + $consumers[1]->join, "\n";
