# A load for Mosquitto: it stores, replaces and deletes retained messages, and then prints a digest of what is left.
#   messages.pl PORT
use strict;
use warnings;
use IO::Socket::INET;

my ($CONNECT, $PUBLISH, $RETAIN, $SUBSCRIBE, $PING, $PONG) = (0x10, 0x30, 0x01, 0x82, 0xc0, 0xd0);
my $broker = IO::Socket::INET->new("127.0.0.1:$ARGV[0]") or die "cannot connect: $!\n";

# MQTT gives a length in groups of seven bits, the lowest first.
sub packet {
    my ($kind, $body) = @_;
    my ($length, $header) = (length $body, chr $kind);
    do {
        $header .= chr($length % 128 + ($length > 127 ? 128 : 0));
        $length >>= 7;
    } while $length;
    return $header . $body;
}

sub receive {
    my ($kind, $length, $shift, $byte) = (ord(getc($broker) // die "the broker hung up\n"), 0, 0);
    do {
        $byte = ord getc $broker;
        $length |= ($byte & 127) << $shift;
        $shift += 7;
    } while $byte > 127;
    read($broker, my $body, $length);
    return ($kind, $body);
}

my $state = 0;
sub below { $state = ($state * 75 + 74) % 65537; return $state % $_[0] }

my $requests = packet($CONNECT, pack 'n/a* C C n n/a*', 'MQTT', 4, 2, 0, 'load');
for my $serial (1 .. 40000) {
    my $topic = join '/', 'site', below(20), 'floor', below(30), 'device', below(40), 'sensor', below(3), 'state';
    # An empty message deletes the one that is stored.
    my $message = $serial % 5 ? $serial . 'x' x below(700) : '';
    $requests .= packet($PUBLISH | $RETAIN, pack('n/a*', $topic) . $message);
}
print $broker $requests, packet($SUBSCRIBE, pack 'n n/a* C', 1, 'site/7/floor/3/#', 0), packet($PING, '');

my ($count, $digest) = (0, 0);
while (my ($kind, $body) = receive()) {
    last if $kind == $PONG;
    $count++;
    $digest += unpack '%32C*', $body;
}
print "$count $digest\n";
