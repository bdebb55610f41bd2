"""A campaign's house rules: their definition, the TOML files behind them, and validation."""
