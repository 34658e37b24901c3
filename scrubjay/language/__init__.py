"""Understanding a question: its operation, subject, speaker and time."""
