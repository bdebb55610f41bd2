"""Rules X1 to X16 as pure functions. A function's docstring has the numbers of its rules."""
