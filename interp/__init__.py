"""In-betweens: the engine, the editor and the command."""
