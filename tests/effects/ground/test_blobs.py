import numpy as np

from bl_ext.user_default.petrichor.addon.effects.ground.sim import blobs


def test_pictures_come_back_from_any_block_and_after_a_checkpoint(monkeypatch):
    monkeypatch.setattr(blobs, "_BLOCK", 2000)
    pictures = np.random.default_rng(0).random((9, 8, 8, 4), np.float32)
    first, second = blobs.Blobs(np.float32), blobs.Blobs(np.float32)
    for picture in pictures[:7]:
        first.add(picture)
    state = first.state()
    assert len(state) > 3 and np.shares_memory(state["0"], first.state()["0"])
    second.restore(state)
    for picture in pictures[7:]:
        second.add(picture)
    assert np.array_equal([second.get(number) for number in range(9)], pictures.reshape(9, -1, 4))
