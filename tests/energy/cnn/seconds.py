import numpy as np

from energy.history.cnn_labels import compare


def second_labels(appliance, start, end):
    """The CNN's label for each second, as a reader gets it."""
    both = compare(appliance, start, end, fill=True)
    return np.repeat(both.cnn, both.lengths_s)
