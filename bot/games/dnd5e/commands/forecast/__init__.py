"""Try these rules: a forecast of what a set of house rules does, made by simulating a party."""
