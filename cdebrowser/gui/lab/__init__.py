"""The Lab tab: comparing and evaluating methods."""
