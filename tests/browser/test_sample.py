"""The sample on a phone that is held upright."""

from typing import Any

from browser import BrowserTest, wait_for

PREFERENCES = ".player/cubelet-game/preferences.json"
PLAY = (210, 410)
SETTINGS = (210, 444)
RESUME = (195, 376)
STICK_FORWARD = (90, 690)
SHOOT = (325, 778)
PAUSE = (45, 45)


class Phone(BrowserTest):
    def start(self, flags: str) -> None:
        self.resize(390, 844)
        self.open(f"{flags} --stats stats.json")
        self.wait_frames()

    def touch(self, kind: str, *points: tuple[int, int]) -> None:
        fingers = [{"id": index, "x": x, "y": y} for index, (x, y) in enumerate(points)]
        self.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)
        self.wait_frames(3)

    def tap(self, point: tuple[int, int]) -> None:
        self.touch("touchStart", point)
        self.touch("touchEnd")

    def statistics(self) -> Any:
        self.leave()
        return self.saved("stats.json")

    def is_still(self) -> bool:
        before = self.canvas().tobytes()
        self.wait_frames()
        return self.canvas().tobytes() == before

    def test_two_fingers_fly_and_look_and_a_tap_pauses(self) -> None:
        self.start("--cubes 300")
        self.tap(PLAY)
        self.touch("touchStart", STICK_FORWARD, (200, 400))
        self.touch("touchMove", STICK_FORWARD, (260, 400))
        self.touch("touchEnd")
        self.tap(PAUSE)
        self.assertTrue(self.is_still())
        self.tap(RESUME)
        self.assertFalse(self.is_still())
        statistics = self.statistics()
        self.assertLess(statistics["camera_position"][2], -0.1)
        self.assertGreater(statistics["camera_forward"][0], 0.1)

    def test_a_button_shoots(self) -> None:
        self.start("--cubes 0 --menus false")
        for point, is_beam_seen in [((200, 400), False), (SHOOT, True)]:
            self.touch("touchStart", point)
            seen = set()
            for _ in range(100 if is_beam_seen else 10):
                seen.add(self.canvas().crop((195, 440, 390, 590)).getextrema()[0][1] > 240)  # type: ignore[index]
                if True in seen:
                    break
                self.wait_frames(1)
            self.touch("touchEnd")
            self.assertEqual(True in seen, is_beam_seen)

    def test_a_setting_is_there_on_the_next_visit(self) -> None:
        self.start("--cubes 300")
        self.tap(SETTINGS)
        self.tap((335, 461))
        wait_for("the saved setting", lambda: self.saved(PREFERENCES))
        self.start("")
        self.assertEqual(self.statistics()["triangles"], 2000 * 12)
