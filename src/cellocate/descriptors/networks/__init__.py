"""The learned descriptors' inputs, their networks in NumPy, and their training in PyTorch."""
