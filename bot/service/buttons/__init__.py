"""What a button or a form carries from one press to the next."""
