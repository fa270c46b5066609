# A module for cases.pl, which works as it loads.
package Shop::Cart;

use strict;
use warnings;

BEGIN { main::spin() }    # the block that runs first

sub new { return bless {}, shift }

sub total { return main::spin() }

main::spin();    # the line that runs as it loads

1;
