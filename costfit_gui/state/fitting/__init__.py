"""What is done with a fit: replacing its data, keeping it, finding outliers, checking and reporting."""
