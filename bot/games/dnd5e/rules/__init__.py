"""The fifth-edition rules as pure functions. A number such as B3 or R8 cites the rulebook."""
