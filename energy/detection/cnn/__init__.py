"""The convolutional detector. Only `network`, `training` and `labelling` import TensorFlow."""
