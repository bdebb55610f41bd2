"""What treatment is worth, who should give it, and when to say so."""
