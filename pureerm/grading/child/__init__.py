"""Code that runs in the student's process. It is sent there as text, and imports no pureerm."""
