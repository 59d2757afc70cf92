"""Model files, running networks, and the PyTorch parts that every network is trained with."""
