"""Showing the work: steps, summaries, figures and sliders."""
