import os
import tempfile

import pytest
from hypothesis import settings

os.environ["NO_GCE_CHECK"] = "true"
os.environ["TFDS_DATA_DIR"] = tempfile.mkdtemp(prefix="wordzoo-tfds-")

import wordzoo.runtime  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reviews_csv(tmp_path_factory):
    import made_up

    return made_up.write_csv(tmp_path_factory.mktemp("data") / "reviews.csv", made_up.reviews(300))


@pytest.fixture(scope="session")
def kim_run(tmp_path_factory, reviews_csv):
    """A finished run that tests may read but not change."""
    import made_up

    import wordzoo

    out = tmp_path_factory.mktemp("runs") / "kim"
    wordzoo.train("kim_cnn", reviews_csv, out, **made_up.tiny("kim_cnn"))
    return out


def pytest_make_parametrize_id(val, argname):
    """Keeps bytes out of test names: archives hold their time of writing, and workers must agree on names."""
    return argname if isinstance(val, bytes) else None
