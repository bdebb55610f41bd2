"""What every game shares: characters, house rules, the party and rests."""
