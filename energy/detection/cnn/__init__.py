"""The convolutional detector. Only `network`, `training` and `labelling` import TensorFlow."""

import os

# TensorFlow reads these as it loads. With a network this small, oneDNN only adds a notice to standard error.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
