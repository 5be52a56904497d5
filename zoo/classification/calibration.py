"""Turning the logits of one model, or of several, into probabilities that mean what they say."""

import numpy as np
import scipy  # which imports each of its parts at first use

from wordzoo.classification.targets import OneLabel, Ratings, Targets


def fit_mix(
    targets: Targets, logits: np.ndarray, encoded: np.ndarray, shift: bool
) -> tuple[np.ndarray, float]:
    """The weights ≥ 0 of the models, and one offset, that minimise the validation loss.

    `logits` is [models, texts, names]. For one model this is temperature scaling. The offset stays 0 without
    `shift`; it matters only for several labels, where it moves the threshold.
    """
    truth, logits = targets.columns(encoded).astype(np.float64), logits.astype(np.float64)
    doubt = 1 / (len(truth) + 2)  # Platt's prior: a validation set with no error does not prove certainty
    known = truth.sum(1, keepdims=True)

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        mixed = np.tensordot(parameters[:-1], logits, 1) + parameters[-1]
        if isinstance(targets, Ratings):
            slope = np.nan_to_num(mixed - truth)
            loss = np.square(slope).sum() / 2
        elif isinstance(targets, OneLabel):
            soft = truth * (1 - doubt) + (known - truth) * doubt / (len(targets) - 1)
            log_probabilities = scipy.special.log_softmax(mixed, 1)
            loss, slope = -(soft * log_probabilities).sum(), np.exp(log_probabilities) * known - soft
        else:
            soft = truth * (1 - doubt) + (1 - truth) * doubt / len(targets)
            loss, slope = (np.logaddexp(0, mixed) - soft * mixed).sum(), scipy.special.expit(mixed) - soft
        return loss / len(truth), np.append(np.tensordot(logits, slope, 2), slope.sum()) / len(truth)

    least = 0.01 if len(logits) == 1 else 0  # a lone model keeps its ranking, however poor
    bounds = [(least, 100)] * len(logits) + [
        (None, None) if shift and not isinstance(targets, Ratings) else (0, 0)
    ]
    start = np.append(np.full(len(logits), 1 / len(logits)), 0)
    best = scipy.optimize.minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return best[:-1], float(best[-1])
