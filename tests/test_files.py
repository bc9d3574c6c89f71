import pytest

from animestudio.files import replacing, write_whole


def test_a_write_that_fails_leaves_the_earlier_file_and_nothing_else(tmp_path):
    write_whole(path := tmp_path / "new" / "model", b"earlier")

    def write():
        with replacing(path) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert {each.name: each.read_bytes() for each in path.parent.iterdir()} == {"model": b"earlier"}
