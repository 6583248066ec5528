"""The commands. No other code prints or exits."""
