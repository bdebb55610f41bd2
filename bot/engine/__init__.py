"""What any game is played with: state, actions, dice and text. No I/O, clock or generator."""
