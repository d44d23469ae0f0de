"""Data that ships with the app: examples, lessons, the manual, translations and icons."""
