"""Each setting, declared once. Forms, options, lesson keys, locks, summaries and errors come from here."""
