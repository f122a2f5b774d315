import pytest

from pureerm import PureermError, explore
from pureerm.cli import main
from pureerm.show.figures.bowl import as_bowl
from pureerm.show.sliders import Explorer, Walk

X, Y = [0, 1, 2, 3], [1, 3, 2, 6]  # by hand: y = 1.4x + 0.9, with an MSE of 1.05


def explorer(x=X, y=Y, *, rate=None, blind=False):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    return Explorer(figure, Walk(as_bowl(x, y), rate), blind=blind)


def test_a_step_by_hand():
    walk = Walk(as_bowl(X, Y), rate=0.1)
    assert walk.step((0, 0)) == pytest.approx((1.25, 0.6))
    assert walk.step((0, 0), [3]) == pytest.approx((3.6, 1.2))


def test_a_narrow_valley_is_standardised_so_that_steps_arrive():
    walk, line = Walk(as_bowl([2020 + x for x in X], Y)), (0, 0)
    for _ in range(100):
        line = walk.step(line)
    assert walk.standardise and line == pytest.approx((1.4, 0.9 - 1.4 * 2020))


def test_sliders_move_the_line_its_residuals_the_error_and_the_point():
    window = explorer()
    window.sliders["w"].set_val(1)
    window.sliders["b"].set_val(2)
    assert window.headline.get_text() == "RMSE = 1.2247"  # √(6/4)
    assert list(window.residuals.get_ydata()[1::3]) == [2, 3, 4, 5]
    assert all(y == pytest.approx(x + 2) for x, y in window.fit.get_xydata())
    assert window.point.get_xydata().tolist() == [[1, 2]]


def test_blind_hides_everything_but_the_error_until_the_reveal():
    window = explorer(blind=True)
    hidden = [window.data_axes, window.contour_axes, window.buttons["GD step"].ax]
    assert not any(ax.get_visible() for ax in hidden) and not window.buttons["GD step"].active
    for (low, high), best in zip(window.window, (1.4, 0.9)):
        assert 0.05 < abs((best - low) / (high - low) - 0.5) < 0.3
    window.reveal()
    assert all(ax.get_visible() for ax in hidden)
    assert "y = 1.4x + 0.9, with RMSE 1.0247" in window.message.get_text()


def test_divergence_stops_with_a_message_and_reset_starts_again():
    window = explorer(rate=50)
    for _ in range(200):
        window.step()
    assert "diverged" in window.message.get_text() and window.rmse < 1e9
    window.reset()
    assert window.path == [window.start] == [window.line]


def test_without_a_screen_it_says_so(capsys):
    pytest.importorskip("matplotlib").use("agg")
    assert main(["explore"]) == 2
    assert "no screen" in capsys.readouterr().err


def test_data_that_has_no_line_is_refused(capsys):
    assert main(["explore", "iris"]) == 2 and "--feature" in capsys.readouterr().err
    with pytest.raises(PureermError, match="never varies"):
        explore([1, 1], [2, 3])
