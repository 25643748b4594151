"""Where the ImageNet weights of Inception-v3 come from: a folder the operator names, or the Hugging Face Hub."""

import hashlib
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from households.refusal import Refusal

REPOSITORY = "timm/inception_v3.tv_in1k"
REVISION = "393d84cc85c467d8fbc0dc81a65c04e87a32572c"
FILE_NAME = "model.safetensors"
FOLDER_VARIABLE = "WATTWARD_INCEPTION_DIR"
SHA256 = "9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb"

Progress = Callable[[float], None]

_REMEDY = f"Save {FILE_NAME} from Hugging Face's {REPOSITORY} in a folder, and name that folder in {FOLDER_VARIABLE}."


def weights_path(progress: Progress | None = None) -> Path:
    """The weights file, downloaded if need be. `progress` hears the share done; without it a bar goes to stderr."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = Path(folder).expanduser() / FILE_NAME
        if not path.is_file():
            raise Refusal(f"The image method needs Inception-v3's weights, but {path} does not exist. {_REMEDY}")
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE_NAME, revision=REVISION), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(REPOSITORY, FILE_NAME, revision=REVISION, tqdm_class=_bar(progress)))
    except Exception as error:  # The client lets its HTTP library's and the disk's errors through as they are.
        raise Refusal(
            f"The image method needs Inception-v3's weights (96 MB), and they could not be downloaded "
            f"({type(error).__name__}). {_REMEDY}"
        ) from error


def load_weights() -> dict[str, np.ndarray]:
    """The tensors by their PyTorch names. The checksum keeps out a damaged file and any other network's weights."""
    from safetensors.numpy import load

    path = weights_path()
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise Refusal(f"{path} is damaged, or does not hold Inception-v3's ImageNet weights. {_REMEDY}")
    return load(content)


def _bar(progress: Progress | None) -> type:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options |= {"desc": "Downloading Inception-v3", "disable": False}
            super().__init__(*args, **options | ({"file": io.StringIO()} if progress else {}))

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if progress and self.total:
                progress(min(self.n / self.total, 1.0))

    return Bar
