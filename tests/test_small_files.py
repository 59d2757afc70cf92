"""Files of a word or a line, which workers take several at a time."""

from helpers import results, rows, run

from digitize.batch import reading


def test_they_give_the_same_results_and_a_bad_one_fails_alone(scans, out, slips, monkeypatch):
    for n, (image, _) in enumerate(slips):
        image.save(scans / f"{n}.png")
    whole = (scans / "1.png").read_bytes()
    (scans / "1.png").write_bytes(whole[: len(whole) // 2])  # It opens, and then fails.
    monkeypatch.setattr(reading, "SMALL_AT_ONCE", 3)
    for name, size in (("together", 10**7), ("singly", 0)):
        monkeypatch.setattr(reading, "SMALL_FILE", size)
        summary = run(scans, out / name)
        assert (summary.ok, [(f.source, f.page) for f in summary.failures]) == (5, [("1.png", 1)])
        assert run(scans, out / name).unchanged == 5
    assert results(out / "together") == results(out / "singly")
    assert rows(out / "together")[-1]["text"] == slips[-1][1]
