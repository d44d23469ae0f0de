"""This package holds the mathematics. It returns codes and numbers, and knows no sentences, Qt or files."""
