"""The pages, played as a visitor plays them."""

import gzip
import io
import itertools
import json
import os
import subprocess
import time
import wave
from typing import Any

from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from browser import ROOT, BrowserTest, wait_for

GAME = "--cubes 300 --menus false --stats stats.json"
PAD = """
    const buttons = Array.from({ length: 17 }, () => ({ pressed: false, value: 0 }));
    window.pad = { id: "pad", index: 0, connected: true, mapping: "standard", axes: [0, 0, 0, 0], buttons };
    navigator.getGamepads = () => [pad];
"""
MARKUP = "<img src=x onerror=alert(1)> #?%"


def scene(*entities: dict[str, Any]) -> bytes:
    return json.dumps({"version": 1, "entities": entities}).encode()


class Pictures(BrowserTest):
    def assert_canvas_is_the_desktops(self, flags: str) -> None:
        """Compares the canvas with the last frame of a native run in the repository."""
        picture = self.site / "desktop.png"
        program = str(ROOT / "target/debug/cubelet-game")
        command = [program, "--headless", "--screenshot", str(picture), *flags.split()]
        subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        found, expected = self.canvas(), Image.open(picture).convert("RGB")
        self.assertEqual(found.size, expected.size)
        self.assertTrue(found.tobytes() == expected.tobytes(), "the pixels differ")
        self.assertIsNone(found.getcolors(50), "nothing was drawn")

    def test_a_desktop_recording_replays_to_the_same_pixels(self) -> None:
        recording = "tests/fixtures/play-through.jsonl"
        self.open(f"--replay {recording}", {recording: (ROOT / recording).read_bytes()})
        self.wait_for_end()
        self.assert_canvas_is_the_desktops(f"--replay {recording}")

    def test_the_pinned_frames_and_a_duel_with_its_sound_have_the_same_bits(self) -> None:
        self.open("--simd simd128", game="same_bits")
        self.wait_for_end()

    def test_a_scene_finds_its_files_and_looks_as_on_the_desktop(self) -> None:
        paths = [path for path in (ROOT / "assets").rglob("*") if path.is_file()]
        flags = "--scene assets/models/../showcase.json --frames 0"
        self.open(flags, {str(path.relative_to(ROOT)): path.read_bytes() for path in paths})
        self.wait_for_end()
        self.assert_canvas_is_the_desktops(f"{flags} --size 320x200")

    def test_the_canvas_follows_the_page_up_to_a_limit(self) -> None:
        self.open("--scene a.json", {"a.json": scene()})
        for page, frame in [
            ((320, 200), (320, 200)),
            ((211, 333), (211, 333)),
            ((2560, 1440), (1280, 720)),
        ]:
            self.resize(*page)
            wait_for(f"a frame of {frame}", lambda frame=frame: self.canvas().size == frame)  # type: ignore[misc]

    def test_every_page_of_the_index_draws_and_the_sample_is_a_small_download(self) -> None:
        self.leave()
        links = self.js(
            "return [...document.links].map((it) => it.href).filter((it) => it.endsWith('/'))"
        )
        self.assertGreaterEqual(len(links), 3)
        for link in links:
            self.browser.get(link)
            self.wait_until_loaded()
            self.wait_frames()
            self.assertIsNone(self.canvas().getcolors(50), link)
        files = [path for path in (self.site / "cubelet-game").rglob("*") if path.is_file()]
        self.assertLess(sum(len(gzip.compress(path.read_bytes())) for path in files), 3_000_000)


class DenseScreen(BrowserTest):
    browser_flags = "--force-device-scale-factor=2"

    def test_the_frame_has_the_screens_own_pixels(self) -> None:
        self.open(GAME)
        wait_for("a frame of twice the page's size", lambda: self.canvas().size == (640, 400))


class Playing(BrowserTest):
    def hold(self, key: str) -> None:
        ActionChains(self.browser).key_down(key).perform()
        self.wait_frames()
        ActionChains(self.browser).key_up(key).perform()

    def mouse(self, kind: str, x: int, y: int) -> None:
        button = "none" if kind == "mouseMoved" else "left"
        self.devtools("Input.dispatchMouseEvent", type=kind, x=x, y=y, button=button, clickCount=1)

    def start(self) -> None:
        self.open(GAME)
        self.wait_frames()

    def take_lock(self) -> None:
        self.browser.find_element(By.TAG_NAME, "canvas").click()
        wait_for("the lock", lambda: self.js("return cubelet.isCursorLocked()"))
        self.wait_frames()

    def statistics(self) -> Any:
        """Leaving the page ends the run, which writes them."""
        self.wait_frames()
        self.leave()
        return self.saved("stats.json")

    def test_the_inspector_saves_an_edit_and_keeps_the_comments(self) -> None:
        level = """{"version": 1, "entities": [
            {"position": [0, 0, 6], "camera": {}}, // the eye
            {"mesh": "cube", "position": [0, 0, 0]}
        ]}"""
        self.resize(960, 540)
        self.open("--scene level.json --inspect", {"level.json": level.encode()}, game="viewer")
        # A click selects the cube, and a drag of its X handle moves it.
        for start, end in [((470, 280), (470, 280)), ((550, 270), (628, 270))]:
            steps = [("mouseMoved", start), ("mousePressed", start), ("mouseMoved", end)]
            for kind, point in [*steps, ("mouseReleased", end)]:
                self.mouse(kind, *point)
                self.wait_frames()
        save = ActionChains(self.browser).key_down(Keys.CONTROL).send_keys("s").key_up(Keys.CONTROL)
        save.perform()
        self.wait_frames()
        saved = self.js("return localStorage['cubelet:cubelet-game:level.json']")
        self.assertEqual(saved, level.replace("[0, 0, 0]", "[1, 0, 0]"))

    def test_keys_fly_and_build_and_the_title_follows(self) -> None:
        self.start()
        self.assertIn("entities", self.browser.title)
        self.hold("w")
        self.hold(" ")
        statistics = self.statistics()
        self.assertLess(statistics["camera_position"][2], -0.1)
        self.assertEqual(statistics["triangles"], 301 * 12)

    def test_the_mouse_looks_around_once_a_click_has_locked_it(self) -> None:
        for clicks in (False, True):
            self.start()
            self.mouse("mouseMoved", 100, 100)
            if clicks:
                self.mouse("mousePressed", 100, 100)
                self.mouse("mouseReleased", 100, 100)
                wait_for("the lock", lambda: self.js("return cubelet.isCursorLocked()"))
                self.wait_frames()
            for x in range(110, 200, 10):
                self.mouse("mouseMoved", x, 100)
            self.assertEqual(self.statistics()["camera_forward"][0] > 0.01, clicks)

    def test_losing_the_lock_pauses_the_sample_as_escape_does(self) -> None:
        self.start()
        self.take_lock()
        self.js("document.exitPointerLock()")
        self.wait_frames(10)
        self.hold("w")
        self.assertEqual(self.statistics()["camera_position"], [0, 0, 0])

    def test_losing_the_lock_pauses_when_pause_is_on_another_key(self) -> None:
        keys = json.dumps({"version": 1, "actions": {"pause": ["O"]}}).encode()
        self.open(f"{GAME} --bindings keys.json", {"keys.json": keys})
        self.wait_frames()
        self.take_lock()
        self.js("document.exitPointerLock()")
        self.wait_frames(10)
        self.hold("w")
        self.assertEqual(self.statistics()["camera_position"], [0, 0, 0])

    def start_building_by_clicks(self) -> None:
        keys = json.dumps({"version": 1, "actions": {"add_cube": ["mouse.Left"], "shoot": []}})
        self.open(f"{GAME} --bindings keys.json", {"keys.json": keys.encode()})
        self.wait_frames()

    def test_the_click_that_takes_the_lock_does_nothing_else(self) -> None:
        self.start_building_by_clicks()
        self.take_lock()
        self.mouse("mousePressed", 100, 100)
        self.mouse("mouseReleased", 100, 100)
        self.assertEqual(self.statistics()["triangles"], 301 * 12)

    def test_where_the_lock_is_refused_clicks_count_and_dragging_looks(self) -> None:
        self.start_building_by_clicks()
        self.leave()
        self.js("""
            document.body.innerHTML = "<iframe sandbox='allow-scripts allow-same-origin' src=cubelet-game/>";
            document.querySelector("iframe").style = "position: fixed; inset: 0; border: 0; width: 100%; height: 100%";
        """)
        self.browser.switch_to.frame(0)
        self.wait_until_loaded()
        self.wait_frames()
        self.mouse("mouseMoved", 300, 100)
        self.mouse("mouseMoved", 100, 100)
        self.mouse("mousePressed", 100, 100)
        for x in range(110, 200, 10):
            self.devtools("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=100, button="left")
        self.mouse("mouseReleased", 190, 100)
        self.assertFalse(self.js("return cubelet.isCursorLocked()"))
        statistics = self.statistics()
        self.assertGreater(statistics["camera_forward"][0], 0.01)
        self.assertEqual(statistics["triangles"], 301 * 12)

    def test_a_tap_that_starts_the_game_takes_no_lock(self) -> None:
        self.open("--cubes 300")
        self.wait_frames()
        self.devtools("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": 9, "y": 9}])
        self.devtools("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.js("cubelet.captureCursor(true)")
        self.wait_frames(20)
        self.assertFalse(self.js("return cubelet.isCursorLocked()"))

    def test_a_notch_of_the_wheel_is_the_same_in_every_browser(self) -> None:
        pictures = set()
        for delta, mode in [(100, 0), (132, 0), (3, 1), (0, 0)]:
            self.open("--scene a.json", {"a.json": scene({"mesh": "cube"})})
            self.wait_frames()
            turn = f"new WheelEvent('wheel', {{ deltaY: {delta}, deltaMode: {mode} }})"
            self.js(f"document.querySelector('canvas').dispatchEvent({turn})")
            self.wait_frames()
            pictures.add(self.canvas().tobytes())
            self.assertEqual(len(pictures), 1 if delta else 2)

    def test_the_keys_that_reload_are_the_browsers(self) -> None:
        self.start()
        for keys, is_browsers in [("ctrlKey", True), ("metaKey", True), ("shiftKey", False)]:
            event = f"{{ key: 'r', code: 'KeyR', {keys}: true, bubbles: true, cancelable: true }}"
            press = f"dispatchEvent(new KeyboardEvent('keydown', {event}))"
            self.assertEqual(self.js(f"return cubelet.canvas().{press}"), is_browsers)

    def test_fullscreen_begins_at_a_key_and_stays_off_once_the_player_has_left_it(self) -> None:
        self.open(f"{GAME} --fullscreen")
        self.hold("k")
        wait_for("fullscreen", lambda: self.js("return !!document.fullscreenElement"))
        self.wait_frames()
        self.js("await document.exitFullscreen()")
        self.wait_frames()
        self.hold("k")
        self.assertIsNone(self.js("return document.fullscreenElement"))

    def test_a_finger_looks_around(self) -> None:
        self.start()
        for kind, xs in [
            ("touchStart", [200]),
            ("touchMove", [150]),
            ("touchMove", [100]),
            ("touchEnd", []),
        ]:
            self.devtools(
                "Input.dispatchTouchEvent", type=kind, touchPoints=[{"x": x, "y": 99} for x in xs]
            )
        self.assertLess(self.statistics()["camera_forward"][0], -0.01)

    def test_a_pad_that_is_unplugged_stays_away(self) -> None:
        self.open("--cubes 0 --menus false")
        self.wait_frames()
        without = self.canvas().crop((0, 130, 320, 200)).tobytes()
        self.js(PAD)
        self.wait_frames()
        for script, is_there in [
            ("pad.buttons[10] = { pressed: true, value: 1 }", True),
            ("navigator.getGamepads = () => [null]", False),
        ]:
            self.js(script)
            self.wait_frames(10)
            # The hints name a pad's controls while that is in use.
            self.assertEqual(self.canvas().crop((0, 130, 320, 200)).tobytes() != without, is_there)

    def test_a_gamepad_flies(self) -> None:
        self.before_each_page(PAD)
        self.start()
        self.js("pad.axes[1] = -1; pad.buttons[0] = { pressed: true, value: 1 }")
        statistics = self.statistics()
        self.assertLess(statistics["camera_position"][2], -0.1)
        self.assertEqual(statistics["triangles"], 301 * 12)

    def test_a_hidden_tab_runs_no_frames(self) -> None:
        self.start()
        self.js("""
            const present = cubelet.present;
            window.seen = { hidden: false, framesWhileHidden: 0 };
            cubelet.present = (...given) => ((seen.framesWhileHidden += document.hidden), present(...given));
            document.onvisibilitychange = () => (seen.hidden ||= document.hidden);
        """)
        game = self.browser.current_window_handle
        self.browser.switch_to.new_window("tab")
        time.sleep(1)
        self.browser.switch_to.window(game)
        self.wait_frames()
        self.assertEqual(self.js("return seen"), {"hidden": True, "framesWhileHidden": 0})

    def test_each_hiding_of_the_page_is_a_last_call(self) -> None:
        self.open("--last-calls", game="test_game")
        game = self.browser.current_window_handle
        for calls in (1, 2):
            self.wait_frames()
            self.browser.switch_to.new_window("tab")
            time.sleep(1)
            self.browser.switch_to.window(game)
            self.assertEqual(self.saved("left.json", "test_game"), calls)
        self.assertIsNone(self.saved("ended.json", "test_game"))
        self.leave()
        self.assertEqual(self.saved("ended.json", "test_game"), 1)

    def open_hum(self, flags: str = "") -> None:
        self.before_each_page("""
            window.played = [];
            const start = AudioBufferSourceNode.prototype.start;
            AudioBufferSourceNode.prototype.start = function (when) {
                played.push([when * 48000, this.buffer.length, [0, 1].map((it) => this.buffer.getChannelData(it).at(-1))]);
                start.call(this, when);
            };
        """)
        sound = io.BytesIO()
        with wave.open(sound, "wb") as file:
            file.setparams((2, 2, 48000, 0, "NONE", ""))
            file.writeframes(b"\x00\x20\x00\xc0" * 4800)
        files = {
            "a.json": scene({"sound": {"file": "hum.wav", "looping": True}}),
            "hum.wav": sound.getvalue(),
        }
        self.open(f"--scene a.json {flags}", files)
        self.wait_frames()

    def test_a_muted_page_plays_nothing(self) -> None:
        self.open_hum("--mute")
        self.hold("k")
        self.wait_frames(30)
        self.assertEqual(self.js("return played"), [])

    def test_sound_outlasts_a_device_that_takes_a_fifth_of_a_second_at_once(self) -> None:
        self.before_each_page("""
            const currentTime = { get: () => Math.floor(performance.now() / 200) / 5 };
            Object.defineProperty(AudioContext.prototype, "currentTime", currentTime);
        """)
        self.open_hum()
        self.hold("k")
        wait_for("sound", lambda: self.js("return played.length > 20"))
        pairs = itertools.pairwise(self.js("return played.slice(-15)"))
        gaps = [round(after[0] - before[0] - before[1]) for before, after in pairs]
        self.assertGreater(gaps.count(0), 11, gaps)

    def test_sound_starts_at_the_first_key_and_is_the_files_samples(self) -> None:
        self.open_hum()
        self.assertEqual(self.js("return played"), [])
        self.hold("k")
        wait_for("sound", lambda: self.js("return played.length > 40"))
        played = self.js("return played")
        self.assertEqual(played[-1][2], [0.25, -0.5])
        gaps = [
            round(after[0] - before[0] - before[1]) for before, after in itertools.pairwise(played)
        ]
        # A busy machine can starve the page, so some gaps are allowed. Overlaps are not.
        self.assertTrue(min(gaps) == 0 and gaps.count(0) > len(gaps) / 2, gaps)

    def test_a_saved_file_is_there_on_the_next_visit_and_a_full_storage_keeps_it(self) -> None:
        level = scene({"name": "Été 그림", "mesh": "cube"})
        self.open(
            "--scene level.json --save-scene saves/one.json --frames 1", {"level.json": level}
        )
        self.wait_for_end()
        self.open("--scene SAVES/../saves/one.json --stats stats.json --frames 1")
        self.wait_for_end()
        self.assertEqual(self.saved("stats.json")["triangles"], 12)
        before = self.saved("saves/one.json")
        self.open(
            "--scene big.json --save-scene saves/one.json --frames 1",
            {"big.json": scene({"name": "x" * 6_000_000})},
        )
        self.wait_for_end("failed")
        self.assertEqual(self.message(), "saves/one.json: the browser's storage is full")
        self.assertEqual(self.saved("saves/one.json"), before)


class Uploads(BrowserTest):
    def triangles_of(self, flags: str, cubes: int, game: str = "cubelet-game") -> Any:
        """Runs a frame of a page whose `level.json` has this many cubes."""
        level = scene(*[{"mesh": "cube"}] * cubes)
        self.open(f"{flags} --frames 1 --stats stats.json", {"level.json": level}, game)
        self.wait_for_end()
        return self.saved("stats.json")["triangles"]

    def test_saves_follow_the_game_from_its_folders_keys_to_another_folder(self) -> None:
        self.leave()
        old = scene({"mesh": "cube"}, {"mesh": "cube"}).decode()
        self.js(f"localStorage['cubelet:/cubelet-game/:slot.json'] = {json.dumps(old)}")
        self.assertEqual(self.triangles_of("--scene slot.json", 1), 24)
        (self.site / "cubelet-game").rename(self.site / "upload-2")
        self.js("cubelet.files.forget('stats.json')")
        self.assertEqual(self.triangles_of("--scene slot.json", 1, "upload-2"), 24)

    def test_a_save_hides_a_file_of_the_page_until_that_changes(self) -> None:
        self.open("--scene a.json --save-scene level.json --frames 1", {"a.json": scene()})
        self.wait_for_end()
        self.assertEqual(self.triangles_of("--scene level.json", 1), 12)
        self.assertEqual(self.triangles_of("--scene a.json --save-scene level.json", 1), 0)
        self.assertEqual(self.triangles_of("--scene level.json", 1), 0)
        self.assertEqual(self.triangles_of("--scene level.json", 2), 24)
        self.assertEqual(self.saved("level.json.2.bak")["version"], 1)

    def test_no_script_of_an_earlier_build_comes_from_the_cache(self) -> None:
        scripts = list((self.site / "cubelet-game").glob("*.js"))
        # A browser keeps a file for a tenth of its age.
        for script in scripts:
            os.utime(script, (0, 1e9))
        self.open(GAME)
        self.leave()
        for script in scripts:
            script.write_text(
                f"{script.read_text()}\nglobalThis.fresh = (globalThis.fresh ?? 0) + 1;"
            )
        self.browser.get(f"{self.address}/cubelet-game/")
        self.wait_until_loaded()
        self.assertEqual(self.js("return globalThis.fresh"), 4)


class Failures(BrowserTest):
    def assert_failed(self, text: str) -> None:
        self.wait_for_end("failed")
        self.assertIn(text, self.message())
        self.assertTrue(self.browser.find_element(By.ID, "message").is_displayed())
        self.assertEqual(self.js("return document.images.length"), 0)

    def test_run_says_what_to_call(self) -> None:
        self.open("", game="test_game")
        self.assert_failed("call App::launch in its place")

    def test_a_panic_and_a_systems_error_are_shown(self) -> None:
        for flag, text in [("--panic-at", "asked to panic"), ("--fail-at", "asked to fail")]:
            self.open(f"--headless --size 8x8 {flag} 2", game="test_game")
            self.assert_failed(text)

    def test_an_error_from_main_and_a_bad_flag_are_shown(self) -> None:
        self.open("--bindings keys.json")
        self.assert_failed("keys.json: no such file came with the page")
        self.open("--cubes many")
        self.assert_failed("expected a whole number")

    def test_a_file_that_a_scene_or_the_server_lacks_is_named_as_text(self) -> None:
        self.open("--scene a.json", {"a.json": scene({"model": f"{MARKUP}.obj"})})
        self.assert_failed(f"{MARKUP}.obj: no such file came with the page")
        self.open("--scene a.json", {f"{MARKUP}.obj": b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"})
        self.wait_frames()
        (self.site / f"cubelet-game/files/{MARKUP}.obj").unlink()
        self.open("--scene a.json")
        self.assert_failed(f"{MARKUP}.obj: the server answered 404")

    def test_progress_shows_while_the_page_loads(self) -> None:
        slow = {"offline": False, "latency": 0, "downloadThroughput": 1e6, "uploadThroughput": -1}
        self.devtools("Network.enable")
        self.devtools("Network.emulateNetworkConditions", **slow)
        self.browser.get(f"{self.address}/cubelet-game/")
        bar = self.browser.find_element(By.TAG_NAME, "progress")
        wait_for(
            "progress",
            lambda: 0 < self.js("return document.querySelector('progress').position") < 1,
        )
        self.assertTrue(bar.is_displayed())
        self.wait_until_loaded()
        self.assertFalse(bar.is_displayed())
