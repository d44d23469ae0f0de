"""The mathematics. It returns codes and numbers, never sentences, and knows nothing of Qt or files."""
