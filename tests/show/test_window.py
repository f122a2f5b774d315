"""The sliders in a real window, on a virtual screen of the test's own, moved by a real mouse."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from importlib.util import find_spec

import pytest

pytestmark = pytest.mark.skipif(
    not all([*map(shutil.which, ["Xvfb", "xdotool"]), *map(find_spec, ["matplotlib", "_tkinter"])]),
    reason="this needs Xvfb, xdotool, matplotlib and tkinter",
)

# The command itself, which also prints what is on the screen after each drawing.
WATCHED = """
import json, sys
from matplotlib import pyplot
from pureerm.cli import main

def report(event):
    figure, window = event.canvas.figure, event.canvas.get_tk_widget()
    left, bottom = window.winfo_rootx(), window.winfo_rooty() + window.winfo_height()
    it = figure.explorer
    boxes = {name: widget.ax.bbox.bounds for name, widget in (it.sliders | it.buttons).items()}
    print(json.dumps({
        "places": {n: [left + x, w, bottom - y - h / 2] for n, (x, y, w, h) in boxes.items()},
        "mapped": window.winfo_viewable(),
        "line": it.line,
        "dot": it.point.get_xydata().tolist()[0],
        "headline": it.headline.get_text(),
        "message": it.message.get_text(),
        "pictures": it.data_axes.get_visible(),
    }), flush=True)

def show(show=pyplot.show):
    pyplot.gcf().canvas.mpl_connect("draw_event", report)
    show()

pyplot.show = show
sys.exit(main(["explore", *sys.argv[1:]]))
"""


class Window:
    def __init__(self, process, environment):
        self.process, self.environment, self.reports = process, environment, queue.Queue()
        threading.Thread(
            target=lambda: [*map(self.reports.put, process.stdout)], daemon=True
        ).start()
        self.wait(lambda state: state["mapped"])

    def wait(self, condition):
        while True:
            line = self.reports.get(timeout=30)
            if line.startswith("{") and condition(state := json.loads(line)):
                self.state = state
                return state

    def send(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)
        time.sleep(0.1)

    def point_at(self, name, along=0.5):
        while not self.reports.empty():  # the window may have been resized since
            self.wait(lambda state: True)
        left, width, y = self.state["places"][name]
        self.send("mousemove", round(left + along * width), round(y))

    def press(self, name, condition):
        self.point_at(name)
        self.send("click", 1)
        return self.wait(condition)

    def drag(self, name, start, end):
        self.point_at(name, start)
        self.send("mousedown", 1)
        first = self.wait(lambda state: "so far" in state["message"])["line"]
        self.point_at(name, end)
        self.send("mouseup", 1)
        return first, self.wait(lambda state: state["line"] != first)["line"]


@pytest.fixture
def open_window():
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1100x760x24", "-dpi", "96"]
    screen += ["-nolisten", "tcp"]
    processes = [subprocess.Popen(screen, stdout=subprocess.PIPE, text=True)]
    display = f":{processes[0].stdout.readline().strip()}"
    environment = os.environ | {"DISPLAY": display, "MPLBACKEND": "TkAgg"}

    def start(*arguments):
        command = [sys.executable, "-c", WATCHED, *arguments]
        processes.append(
            subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        )
        return Window(processes[-1], environment)

    yield start
    for process in reversed(processes):
        process.terminate()
        process.wait()


def rmse(state):
    return float(state["headline"].split("=")[1])


def test_the_mouse_moves_the_line_and_takes_steps(open_window, tmp_path):
    x, y = [0, 1, 2, 3], [1, 3, 2, 6]
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y)))
    window = open_window(str(tmp_path / "t.csv"), "--rate", "0.1")
    first, (w, b) = window.drag("w", 0.1, 0.7)
    assert w > first[0] and b == first[1] and window.state["dot"] == [w, b]
    r = [w * x_n + b - y_n for x_n, y_n in zip(x, y)]
    assert rmse(window.state) == pytest.approx((sum(e * e for e in r) / 4) ** 0.5, rel=1e-4)

    after = window.press("GD step", lambda state: "Step 1: GD" in state["message"])["line"]
    slope = sum(e * x_n for e, x_n in zip(r, x)) / 2
    assert after == pytest.approx([w - 0.1 * slope, b - 0.1 * sum(r) / 2])

    (w, b), state = after, window.press("SGD step", lambda state: "Step 2: SGD" in state["message"])
    n = int(state["message"].split()[5]) - 1
    e = w * x[n] + b - y[n]
    assert state["line"] == pytest.approx([w - 0.2 * e * x[n], b - 0.2 * e])

    window.send("key", "Up")
    assert window.wait(lambda now: now["line"] != state["line"])["line"][1] > state["line"][1]
    assert window.press("Reset", lambda state: "Drag" in state["message"])["line"][0] == 0
    window.send("key", "q")
    assert window.process.wait(timeout=30) == 0


def test_blind_shows_only_the_error_until_it_is_asked(open_window):
    window = open_window("--blind")
    before = rmse(window.state)
    window.drag("b", 0.2, 0.4)
    assert rmse(window.state) != before and not window.state["pictures"]
    assert window.press("Reveal", lambda state: "The best line" in state["message"])["pictures"]
