"""Getting messages onto Discord, in time and within what it allows, and keeping them current."""
