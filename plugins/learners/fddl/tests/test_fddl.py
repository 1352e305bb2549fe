import numpy as np

from faceplug import create

ATOM_LABELS = np.arange(10) % 5


def objective(signals, labels, atoms, codes):
    """The paper's, term by term."""
    value = np.sum((signals - codes @ atoms) ** 2) + 0.005 * abs(codes).sum() + 0.05 * np.sum(codes**2)
    for label in range(5):
        own = codes[labels == label]
        value += 0.05 * (np.sum((own - own.mean(0)) ** 2) - len(own) * np.sum((own.mean(0) - codes.mean(0)) ** 2))
        for other in range(5):
            share = own[:, other == ATOM_LABELS] @ atoms[other == ATOM_LABELS]
            value += np.sum((signals[labels == label] * (label == other) - share) ** 2)
    return value


def test_each_round_lowers_the_papers_objective(classes):
    signals, labels = classes[:2]
    fddl, atoms, codes = create("learner", "fddl"), signals[:10].copy(), np.zeros((60, 10), np.float32)
    values = [objective(signals, labels, atoms, codes)]
    for _ in range(8):
        codes = fddl.improve(signals, labels, atoms, ATOM_LABELS, codes)
        values.append(objective(signals, labels, atoms, codes))
    assert (np.diff(values) < 0).all()


def test_no_small_change_improves_the_codes(classes, rng):
    signals, labels, atoms = *classes[:2], classes[0][:10]
    fddl = create("learner", "fddl", steps=1500)
    codes = fddl.improve(signals, labels, atoms.copy(), ATOM_LABELS, np.zeros((60, 10), np.float32)).astype(float)
    best = objective(signals, labels, atoms, codes)
    changes = [*(1e-3 * rng.normal(size=(20, 60, 10))), 1e-3 * codes]
    assert all(
        objective(signals, labels, atoms, codes + sign * change) > best for change in changes for sign in (1, -1)
    )
