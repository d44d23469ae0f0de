"""Sentences for the codes and numbers of the core, in the language of the user."""
