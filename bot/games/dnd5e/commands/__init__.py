"""Who may, what to ask, and which rule: for everything that the fifth-edition rulesets share."""
