"""A binary-coded genetic algorithm over real numbers in [-1, 1]."""

from collections.abc import Callable

import numpy as np

_CROSSOVER_RATE = 0.7
_MUTATION_RATE = 0.005


def decode(chromosome: np.ndarray) -> np.ndarray:
    """A gene is one byte."""
    return chromosome / 127.5 - 1


def minimise(
    cost: Callable[[np.ndarray], float], size: int, random: np.random.Generator, *, population: int, generations: int
) -> tuple[np.ndarray, np.ndarray]:
    """The best `size` numbers found, and the best and mean cost of each generation, the random first one included."""
    chromosomes = random.integers(256, size=(population, size), dtype=np.uint8)
    costs = np.array([cost(decode(chromosome)) for chromosome in chromosomes])
    curve = [(costs.min(), costs.mean())]
    for _ in range(generations):
        children = [_child(chromosomes, costs, random) for _ in range(population - 1)]
        chromosomes = np.array([chromosomes[costs.argmin()], *children])
        costs = np.array([costs.min(), *(cost(decode(child)) for child in children)])
        curve.append((costs.min(), costs.mean()))
    return decode(chromosomes[costs.argmin()]), np.array(curve)


def _child(chromosomes: np.ndarray, costs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Two tournament winners, crossed at two points and then mutated, bit by bit."""
    rivals = random.integers(len(costs), size=(2, 3))
    bits, other = np.unpackbits(chromosomes[rivals[[0, 1], costs[rivals].argmin(axis=1)]], axis=1)
    if random.random() < _CROSSOVER_RATE:
        start, end = np.sort(random.integers(len(bits) + 1, size=2))
        bits[start:end] = other[start:end]
    bits[random.integers(len(bits), size=random.binomial(len(bits), _MUTATION_RATE))] ^= 1
    return np.packbits(bits)
