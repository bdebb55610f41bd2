"""Xceptional's commands and buttons: each checks authority, asks what is missing, and rolls."""
