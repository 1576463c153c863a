"""The site's examples, played with keys, a pad and a finger."""

from typing import Any

from PIL import ImageChops
from selenium.webdriver import ActionChains, Keys

from browser import BrowserTest, wait_for
from test_pages import PAD


class Examples(BrowserTest):
    def start(self, game: str) -> None:
        self.game = game
        self.open("--stats stats.json", game=game)
        self.wait_frames()

    def hold(self, key: str, frames: int = 10) -> None:
        ActionChains(self.browser).key_down(key).perform()
        self.wait_frames(frames)
        ActionChains(self.browser).key_up(key).perform()
        self.wait_frames()

    def swipe(self, *xs: int) -> None:
        """Puts a finger down at the first place, and lifts it at the last."""
        for index, x in enumerate(xs):
            kind = "touchMove" if index else "touchStart"
            self.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": 60}])
            self.wait_frames(2)
        self.devtools("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.wait_frames()

    def statistics(self) -> Any:
        """Leaving the page ends the run, which writes them."""
        self.leave()
        return self.saved("stats.json", self.game)

    def test_voxels_is_walked_and_dug_and_a_drag_after_a_tap_looks_around(self) -> None:
        self.start("voxels")
        start = self.statistics()["camera_position"]
        self.start("voxels")
        self.hold("w", 30)
        self.hold(Keys.ARROW_DOWN, 90)
        self.swipe(250)
        self.swipe(250, 200, 150)
        self.assertFalse(self.js("return cubelet.isCursorLocked()"))
        statistics = self.statistics()
        self.assertLess(statistics["camera_position"][2], start[2] - 0.1)
        self.assertLess(statistics["camera_forward"][0], -0.001)
        self.assertTrue(self.saved("voxels.json", "voxels")["edits"])

    def test_in_the_arena_the_keys_steer_the_first_robot(self) -> None:
        self.start("arena")
        self.hold(Keys.ENTER)
        self.hold("d", 20)
        self.assertGreater(self.statistics()["camera_position"][0], 0.5)

    def test_in_the_arena_a_single_pad_steers_the_second_robot(self) -> None:
        self.before_each_page(PAD)
        self.start("arena")
        self.hold(Keys.ENTER)
        right_half = (160, 0, 320, 200)
        before = self.canvas().crop(right_half)
        self.js("pad.axes[0] = pad.axes[2] = 1")

        def changed_pixels() -> int:
            difference = ImageChops.difference(self.canvas().crop(right_half), before)
            return sum(difference.convert("L").histogram()[16:])

        wait_for("another view", lambda: changed_pixels() > 5000)
        self.assertAlmostEqual(self.statistics()["camera_position"][0], 0, places=3)
