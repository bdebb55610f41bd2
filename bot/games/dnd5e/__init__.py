"""What every fifth-edition ruleset shares. It knows none of them."""
