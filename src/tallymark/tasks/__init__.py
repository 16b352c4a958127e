"""One object for each kind of problem. It knows how rows are read and tallied, so nothing else tests a task's name."""
