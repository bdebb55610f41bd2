"""Reading amounts, so that everything typed is used, asked about, or plainly a name."""
