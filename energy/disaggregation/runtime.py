"""The shipped network that splits the mains."""

from pathlib import Path

from energy.site.litert import Network

__all__ = ["NETWORK", "Network", "shipped"]

NETWORK = Path(__file__).with_name("network.tflite")
shipped = Network(NETWORK)
