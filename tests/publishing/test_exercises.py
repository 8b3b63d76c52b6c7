import pytest

from cvcompanion.notebook import check, exercises


@pytest.mark.parametrize(
    ("truth", "attempt", "feedback"),
    [
        (731, 731 * 1.0099, "Right"),
        (731, 731 * 0.9901, "Right"),
        (731, 731 * 1.02, "Not yet"),
        (-0.004, -0.004, "Right"),
        (-0.004, 0.004, "the sign"),
        (0, 0.0, "Right"),
        (0, 1, "Not yet"),
        (1, float("nan"), "Not yet"),
        (1, [1, 2], "a single number"),
        (1, ..., "Not answered"),
        (43_591, (43, 591), "write `43591`"),
        (1_200_000, (1, 200, 000), "write `1200000`"),
        (43_591, "$43,591", "Right"),
        (1_243_591.5, (1, 243, 591.5), "Right"),
        (43_591, 43.6, "in thousands"),
        (0.4, 40, "a percentage"),
        (0.4, "40%", "Right"),
        (0.4, (0, 4), "Right"),
        (0.4, "about a third", "a single number"),
    ],
)
def test_check(monkeypatch, truth, attempt, feedback):
    shown = []
    monkeypatch.setattr(exercises, "display_markdown", shown.append)
    check(attempt, exercises.digest_of(truth, "salt"))
    assert feedback in shown[0]
