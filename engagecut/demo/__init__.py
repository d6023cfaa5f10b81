"""What `engagecut demo` shows: a drawn film, and people made by a program."""
