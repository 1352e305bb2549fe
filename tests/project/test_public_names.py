import ast
import importlib
import inspect

import pytest

import faceplug


@pytest.mark.parametrize(
    "module", ["faceplug", *(f"faceplug.{name}" for name in ("gallery", "kernels", "maths", "testing"))]
)
def test_every_public_class_and_function_has_a_docstring_of_its_own(module):
    public = importlib.import_module(module)
    for name in public.__all__:
        value = getattr(public, name)
        if getattr(value, "__module__", "").startswith("faceplug."):
            assert ast.get_docstring(ast.parse(inspect.getsource(value)).body[0]), name


def test_the_types_that_users_receive_are_exported():
    pipeline = faceplug.compose("eigenfaces")
    comparison = faceplug.compare({"method": "eigenfaces", "set": {"dataset.people": 2}})
    received = pipeline, comparison, faceplug.evaluate(pipeline, dataset_options={"people": 2})
    assert list(map(type, received)) == [faceplug.Pipeline, faceplug.Comparison, faceplug.Result]
