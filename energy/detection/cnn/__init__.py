"""The convolutional detector. Only `network` imports TensorFlow, and only a child process imports that."""
