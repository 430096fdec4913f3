"""Diagrams and live figures, chapter by chapter. Other figures are drawn in the notebooks."""
