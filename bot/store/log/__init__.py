"""The journal: what each change did, and how to take it back."""
