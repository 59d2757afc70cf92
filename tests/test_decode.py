import random
from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from digitize import script
from digitize.modelfile import ModelFile
from digitize.recognize.catalogue import LANGUAGE_MODEL
from digitize.recognize.decode import decode
from digitize.recognize.language import LanguageModel


@pytest.fixture(scope="module")
def language():
    return LanguageModel(ModelFile(LANGUAGE_MODEL))


def read(steps, language):
    """Each step is a label, or a dict of labels and their chances. Blanks are put between."""
    probabilities = np.zeros((4 * len(steps), len(script.ALPHABET)), np.float32)
    probabilities[:, 0] = 1
    for n, step in enumerate(steps):
        for label, chance in (step if isinstance(step, dict) else {step: 1}).items():
            probabilities[4 * n, [0, script.ALPHABET.index(label)]] += -chance, chance
    decoded = decode(probabilities, language)
    return "".join(script.ALPHABET[label] for label in decoded.labels), decoded.chances


def test_sure_steps_decode_as_plain_ctc():
    rng = random.Random(0)
    for _ in range(200):
        path = rng.choices([0, 0, 1, 2, 3], k=rng.randint(1, 30))
        decoded = decode(np.eye(len(script.ALPHABET), dtype=np.float32)[path], None)
        assert decoded.labels.tolist() == [label for label, _ in groupby(path) if label]


def test_the_best_reading_is_the_likeliest_sum_of_paths():
    rng = np.random.default_rng(0)
    for _ in range(300):
        steps = rng.dirichlet([0.15] * 3, 5)
        steps[steps < 0.03] = 0
        steps /= steps.sum(axis=1, keepdims=True)
        totals = Counter()
        for path in product(range(3), repeat=5):
            totals[tuple(label for label, _ in groupby(path) if label)] += steps[
                range(5), path
            ].prod()
        decoded = decode(np.pad(steps, ((0, 0), (0, len(script.ALPHABET) - 3))), None)
        assert totals[tuple(decoded.labels.tolist())] > 0.5 * max(totals.values())


def test_any_probabilities_give_ordered_steps_and_true_chances(language):
    rng = np.random.default_rng(0)
    for sharpness in (0.1, 3, 8, 20):
        weights = np.exp(sharpness * rng.normal(size=(60, len(script.ALPHABET))))
        decoded = decode(
            (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32), language
        )
        assert (np.diff(decoded.steps) >= 0).all()
        assert ((decoded.chances >= 0) & (decoded.chances <= 1.001)).all()


def test_the_language_model_settles_a_doubt(language):
    steps = [*"यह ", {"व": 0.55, "ब": 0.45}, *"हुत अच्छा"]
    assert read(steps, None)[0] == "यह वहुत अच्छा"
    assert read(steps, language)[0] == "यह बहुत अच्छा"


def test_it_does_not_overrule_a_sure_image(language):
    assert read([*"यह ", {"व": 0.995, "ब": 0.005}, *"हुत अच्छा"], language)[0] == "यह वहुत अच्छा"


def test_it_has_no_favourite_number(language):
    for likelier, other in ("९८", "८९"):
        assert (
            read([*"सन १", {likelier: 0.51, other: 0.49}, *"४७ में"], language)[0]
            == f"सन १{likelier}४७ में"
        )


def test_a_label_that_may_be_missing_lowers_its_neighbour():
    text, chances = read(["क", {"ं": 0.4}, "म"], None)
    assert text == "कम"
    assert chances.tolist() == pytest.approx([0.6, 1])
