"""The neural network: fetching, converting and running it. Nothing else uses the network."""
