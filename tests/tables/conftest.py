import pytest

from paretoid.tables import read


@pytest.fixture
def reading(tmp_path):
    def reading(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return reading
