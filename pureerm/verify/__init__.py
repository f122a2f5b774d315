"""Check another implementation against the exact answer, and name its mistake."""
