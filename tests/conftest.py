import pytest
from hypothesis import settings

from tests.hub import write_tiny_gpt2

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def tiny_gpt2(tmp_path):
    return write_tiny_gpt2(tmp_path / "tiny")
