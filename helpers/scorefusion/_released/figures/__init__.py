"""One module per chapter: the drawing code that would distract in the notebook."""
