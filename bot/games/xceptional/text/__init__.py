"""How scores, rolls, next steps and the rules are worded."""
