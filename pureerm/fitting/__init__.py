"""What users call for an answer: the lectures' methods, with precision, scaling and statistics."""
