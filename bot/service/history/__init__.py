"""Looking back through the journal, and taking steps back."""
