import pytest

from cvcompanion.notebook import check, exercises


@pytest.mark.parametrize(
    ("truth", "attempt", "feedback"),
    [
        (731, 731 * 1.0099, "Right"),
        (731, 731 * 0.9901, "Right"),
        (731, 731 * 1.02, "Not yet"),
        (-0.004, -0.004, "Right"),
        (-0.004, 0.004, "Not yet"),
        (0, 0.0, "Right"),
        (0, 1, "Not yet"),
        (1, float("nan"), "Not yet"),
        (1, [1, 2], "a single number"),
        (1, ..., "Not answered"),
    ],
)
def test_check(monkeypatch, truth, attempt, feedback):
    shown = []
    monkeypatch.setattr(exercises, "display_markdown", shown.append)
    check(attempt, exercises.digest_of(truth, "salt"))
    assert feedback in shown[0]
