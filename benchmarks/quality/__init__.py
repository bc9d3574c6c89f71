"""How good the results are. Each module is a sub-command."""
