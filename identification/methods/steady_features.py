"""The 29 features of a steady current that the extreme learning machine reads. The paper's own tables are lost."""

import numpy as np

from identification.waveform.cycles import harmonics
from identification.waveform.load import Load

TIME_FEATURES = (
    "mean",
    "RMS",
    "root amplitude",
    "mean absolute value",
    "third moment",
    "fourth moment",
    "variance",
    "maximum",
    "minimum",
    "peak to peak",
    "shape factor",
    "crest factor",
    "impulse factor",
    "clearance factor",
    "skewness factor",
    "kurtosis factor",
)
FREQUENCY_FEATURES = (
    "spectrum mean",
    "spectrum variance",
    "spectrum skewness",
    "spectrum kurtosis",
    "frequency centroid",
    "frequency spread",
    "RMS frequency",
    "fourth-moment frequency",
    "frequency regularity",
    "frequency variation",
    "frequency skewness",
    "frequency kurtosis",
    "frequency root deviation",
)
FEATURES = TIME_FEATURES + FREQUENCY_FEATURES


def steady_features(load: Load) -> np.ndarray:
    """The values of `FEATURES`. A ratio that a dead current leaves undefined is 0."""
    current_a = load.current_a.astype(float)
    spectrum_a = np.abs(harmonics(current_a)).mean(axis=0)[1:]
    frequency_hz = load.mains_hz * np.arange(1, len(spectrum_a) + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = _time_features(current_a.ravel()) + _frequency_features(spectrum_a, frequency_hz)
    return np.nan_to_num(values, posinf=0, neginf=0)


def _time_features(x: np.ndarray) -> list[float]:
    size, square = np.abs(x), x * x
    rms, root, absolute, peak = np.sqrt(square.mean()), np.sqrt(size).mean() ** 2, size.mean(), size.max()
    third, fourth = (square * x).mean(), (square * square).mean()
    levels = [x.mean(), rms, root, absolute, third, fourth, x.var(), x.max(), x.min(), np.ptp(x)]
    return [*levels, rms / absolute, peak / rms, peak / absolute, peak / root, third / rms**3, fourth / rms**4]


def _frequency_features(spectrum: np.ndarray, frequency_hz: np.ndarray) -> list[float]:
    standard = (spectrum - spectrum.mean()) / spectrum.std()
    share = spectrum / spectrum.sum()
    centroid, second, fourth = (share @ frequency_hz**order for order in (1, 2, 4))
    offset = frequency_hz - centroid
    spread = np.sqrt(share @ offset**2)
    return [
        spectrum.mean(),
        spectrum.var(),
        np.mean(standard**3),
        np.mean(standard**4),
        centroid,
        spread,
        np.sqrt(second),
        np.sqrt(fourth / second),
        second / np.sqrt(fourth),
        spread / centroid,
        share @ (offset / spread) ** 3,
        share @ (offset / spread) ** 4,
        share @ np.sqrt(np.abs(offset / spread)),
    ]
