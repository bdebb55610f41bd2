"""Work that grows with a campaign's history, done a little at a time so that nobody waits."""
