"""The ZIP of "Your data", read back into a household."""
