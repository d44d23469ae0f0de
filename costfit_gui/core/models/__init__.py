"""What is minimised: models, losses and costs, prepared as a problem."""
