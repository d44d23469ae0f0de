"""What the user does with a fit: replacing its data, keeping it, predicting, checking and reporting."""
