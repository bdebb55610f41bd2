"""D&D Beyond's character JSON. It stores neither scores nor max HP, only what adds up to them."""
