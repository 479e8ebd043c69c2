"""Fit multinomial logistic regressions on feature keys."""

import warnings

import numpy as np
import pandas as pd

from readlab.parser.model.compiled.scoring import OUTPUTS
from readlab.parser.model.compiled.weights import sparse_epoch
from readlab.parser.model.weights import DenseWeights, SparseWeights

_SMALLEST_WEIGHT = 0.02


def _number(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys as feature numbers from 0, and the key of each number."""
    numbers, distinct = pd.factorize(keys.ravel(), size_hint=2**16)
    return numbers.astype(np.int32).reshape(keys.shape), distinct


def fit_transitions(keys: np.ndarray, answers: np.ndarray, inverse_penalty: float) -> DenseWeights:
    """scikit-learn's L2 logistic regression, on a row of keys and a transition for each example."""
    from scipy.sparse import csr_matrix
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    features, distinct = _number(keys)
    rows = np.arange(0, features.size + 1, features.shape[1])
    design = csr_matrix((np.ones(features.size, np.float32), features.ravel(), rows))
    weights = np.zeros((len(distinct), OUTPUTS), np.float32)
    seen = np.unique(answers)
    if len(seen) > 1:
        regression = LogisticRegression(
            C=inverse_penalty, solver="saga", max_iter=20, fit_intercept=False, random_state=0
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            regression.fit(design, answers)
        # With two classes there is one row of coefficients, for the second.
        weights[:, seen[-len(regression.coef_) :]] = regression.coef_.T
    # A transition that no gold derivation takes is all but impossible.
    bias = features[0, 0]
    weights[bias, np.setdiff1d(np.arange(OUTPUTS - 1), seen)] = -np.log(len(answers))
    order = np.argsort(distinct)
    return DenseWeights(distinct[order], weights[order])


def fit_classes(
    keys: np.ndarray,
    answers: np.ndarray,
    epochs: int,
    inverse_penalty: float = 3.0,
    rate: float = 0.3,
    slowing: float = 1.0,
    priors: tuple[np.ndarray, np.ndarray] | None = None,
) -> SparseWeights:
    """L2 logistic regression by AdaGrad, with a weight for each feature and class seen together.

    That keeps the tagger's and the labels' models small where a full matrix would take gigabytes.
    The rate is multiplied by `slowing` after each pass.

    `priors` are log probabilities to start from, and for each example the first place and the
    number of those of its classes. A feature must then always come with the same number of classes.
    """
    features, distinct = _number(keys)
    class_count = int(answers.max(initial=0)) + 1
    pairs = np.sort(pd.unique((features.astype(np.int64) * class_count + answers[:, None]).ravel()))
    owners, classes = pairs // class_count, (pairs % class_count).astype(np.int16)
    starts = np.searchsorted(owners, np.arange(len(distinct) + 1)).astype(np.int32)
    penalties = (1 / (inverse_penalty * np.bincount(features.ravel()))).astype(np.float32)
    parameters = np.zeros((len(pairs), 2), np.float32)
    random = np.random.default_rng(0)
    log_priors, spans = priors or (np.zeros(class_count), np.tile([0, class_count], (len(keys), 1)))
    start = log_priors.astype(np.float32), np.ascontiguousarray(spans, np.int32)
    for _ in range(epochs):
        order = random.permutation(len(answers))
        sparse_epoch(features, answers, order, starts, classes, parameters, penalties, rate, *start)
        rate *= slowing
    kept = np.flatnonzero(np.abs(parameters[:, 0]) >= _SMALLEST_WEIGHT)
    kept = kept[np.argsort(distinct[owners[kept]], kind="stable")]
    kept_keys, counts = np.unique(distinct[owners[kept]], return_counts=True)
    return SparseWeights(kept_keys, counts.astype(np.int16), classes[kept], parameters[kept, 0])


def fit_facts(examples: list[list[str]], answers: list[bool]) -> dict[str, float]:
    """scikit-learn's logistic regression on named facts: the log odds of yes that each adds."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    # An empty example of each answer changes no weight, and allows answers that are all alike.
    vectoriser = DictVectorizer()
    design = vectoriser.fit_transform([dict.fromkeys(facts, 1) for facts in [*examples, [], []]])
    regression = LogisticRegression(fit_intercept=False, max_iter=500)
    weights = regression.fit(design, [*answers, True, False]).coef_[0].round(2).tolist()
    return {name: w for name, w in zip(vectoriser.feature_names_, weights, strict=True) if w}
