import numpy as np
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from faceplug import create


def distances(name, vectors, labels, **options):
    feature, images = create("feature", name, **options), vectors.reshape(-1, 8, 5)
    return pdist(feature.transform(feature.fit(images, labels, 0), images))


def test_eigenfaces_agree_with_scikit_learn(classes):
    expected = pdist(PCA(7).fit_transform(classes[0]))
    assert np.allclose(distances("eigenfaces", *classes[:2], n_components=7), expected, atol=1e-4)


def test_fisherfaces_agree_with_scikit_learn(classes):
    vectors, labels = classes[0][:30], classes[1][:30]
    ratios = distances("fisherfaces", vectors, labels, shrinkage=0) / pdist(
        LinearDiscriminantAnalysis().fit_transform(PCA(25).fit_transform(vectors.astype(float)), labels)
    )
    assert np.allclose(ratios, ratios.mean(), rtol=5e-3)


def test_random_faces_keep_distances(classes):
    ratios = distances("random-faces", *classes[:2], n_components=4000) / pdist(classes[0])
    assert np.allclose(ratios, np.sqrt(4000 / 40), rtol=0.06)
