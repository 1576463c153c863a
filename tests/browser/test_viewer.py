"""The model viewer's page, given files as a visitor gives them."""

import json
import shutil
import struct
from pathlib import Path

from PIL import Image, ImageChops
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from browser import ROOT, BrowserTest, wait_for

MARKUP = "<img src=x onerror=alert(1)> #?%"
# A slow machine would otherwise draw smaller, and pictures of one view would differ.
FULL_SIZE = """
    const host = frameElement?.cubelet;
    if (host) host.flags = [host.flags[0], "--target-rate=0"];
"""
FIXTURES = ROOT / "tests/fixtures/scene-v1"
SQUARE = (
    "mtllib square.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1\n"
)


def orange_ktx2() -> bytes:
    """A texture of 4x4 texels, which are one UASTC block of a solid colour."""
    header = struct.pack("<17I", 0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, *[0] * 6)
    level = struct.pack("<3Q", 160, 16, 16)
    descriptor = struct.pack(
        "<11I", 44, 0, 0x280002, 0x201A6, 0x303, 16, 0, 0x7F0000, 0, 0, 2**32 - 1
    )
    block = (0x17 | 0xFF0080FF << 5).to_bytes(16, "little")
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + level + descriptor + bytes(12) + block


def coloured(picture: Image.Image) -> Image.Image:
    """A mask of what is not grey, as the sky is."""
    red, _, blue = picture.split()
    return ImageChops.difference(red, blue).point(lambda level: 255 * (level > 40))


class Viewer(BrowserTest):
    def setUp(self) -> None:
        super().setUp()
        self.resize(480, 400)
        self.before_each_page(FULL_SIZE)
        self.browser.get(f"{self.address}/viewer.html")

    def write(self, name: str, contents: bytes) -> Path:
        path = self.site / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        return path

    def square(self, texture: str) -> list[Path]:
        material = f"newmtl a\nKd 1 1 1\nmap_Kd {texture}\n"
        return [
            self.write("square.obj", SQUARE.encode()),
            self.write("square.mtl", material.encode()),
        ]

    def drop(self, *paths: Path) -> None:
        self.browser.switch_to.default_content()
        self.js("document.querySelector('iframe')?.classList.add('old')")
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            self.devtools("Input.dispatchDragEvent", type=kind, x=120, y=250, data=data)

    def enter_frame(self) -> None:
        frames = "iframe:not(.old)"
        wait_for("a frame", lambda: self.browser.find_elements(By.CSS_SELECTOR, frames))
        self.browser.switch_to.frame(0)
        self.wait_until_loaded()

    def show(self, *paths: Path) -> None:
        self.drop(*paths)
        self.enter_frame()
        self.wait_frames()

    def text_of(self, name: str) -> str:
        """What an element of the page around the frame shows."""
        self.browser.switch_to.default_content()
        self.assertEqual(self.js("return document.images.length"), 0)
        return self.browser.find_element(By.ID, name).text

    def model_area(self) -> int:
        self.wait_frames()
        return coloured(self.canvas()).histogram()[255]

    def picture(self) -> bytes:
        self.wait_frames()
        return self.canvas().tobytes()

    def mouse(self, kind: str, x: int, y: int, **more: object) -> None:
        self.devtools("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def touch(self, kind: str, *xs: int) -> None:
        points = [{"x": x, "y": 200, "id": index} for index, x in enumerate(xs)]
        self.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        self.wait_frames(2)

    def test_a_dropped_model_shows_and_a_broken_one_is_named_as_text(self) -> None:
        self.drop(self.write(f"{MARKUP}.glb", b"glTF cut short"))
        self.enter_frame()
        self.wait_for_end("failed")
        self.assertTrue(self.message().startswith(f"{MARKUP}.glb: "), self.message())
        self.show(self.write("-Été 그림.GLB", (ROOT / "assets/models/robot.glb").read_bytes()))
        self.assertGreater(self.model_area(), 100)
        self.assertIn("Drag to turn", self.text_of("controls"))

    def test_the_mouse_turns_and_zooms_and_a_key_brings_the_model_back(self) -> None:
        self.show(ROOT / "assets/models/cherry.glb")
        home = self.picture()
        ActionChains(self.browser).send_keys(" xvp1f").perform()
        self.assertTrue(self.picture() == home, "the game's keys do nothing")
        area = self.model_area()
        self.mouse("mouseMoved", 200, 200)
        self.mouse("mousePressed", 200, 200, button="left", clickCount=1)
        for x in range(210, 300, 10):
            self.mouse("mouseMoved", x, 200, button="left")
        self.wait_frames()
        self.mouse("mouseReleased", 290, 200, button="left", clickCount=1)
        self.assertFalse(self.picture() == home or self.js("return cubelet.isCursorLocked()"))
        self.assertGreater(self.model_area(), area / 2)
        self.mouse("mouseWheel", 290, 200, deltaX=0, deltaY=1160)
        wait_for("a smaller model", lambda: self.model_area() < area / 3)
        ActionChains(self.browser).send_keys("h").perform()
        wait_for("the first view", lambda: self.picture() == home)

    def test_a_finger_turns_a_pinch_zooms_and_a_button_brings_the_model_back(self) -> None:
        self.show(ROOT / "assets/models/cherry.glb")
        home = self.picture()
        area = self.model_area()
        self.touch("touchStart", 140, 340)
        self.touch("touchMove", 190, 290)
        self.touch("touchEnd")
        self.assertAlmostEqual(self.model_area() / area, 0.25, delta=0.07)
        pinched = self.picture()
        self.touch("touchStart", 200)
        self.touch("touchMove", 300)
        self.touch("touchEnd")
        self.assertFalse(self.picture() == pinched)
        self.browser.switch_to.default_content()
        self.browser.find_element(By.ID, "reset").click()
        self.enter_frame()
        wait_for("the first view", lambda: self.picture() == home)

    def test_a_portrait_window_shows_the_whole_model(self) -> None:
        self.resize(260, 800)
        self.show(*self.square("a.ktx2"), self.write("a.ktx2", orange_ktx2()))
        left, _, right, _ = coloured(self.canvas()).getbbox()
        self.assertTrue(0 < left and right < 260 and right - left > 100, (left, right))

    def test_a_ktx2_texture_is_read(self) -> None:
        self.show(*self.square("a.ktx2"), self.write("a.ktx2", orange_ktx2()))
        picture = self.canvas()
        red, green, blue = picture.getpixel((picture.width // 2, picture.height // 2))
        self.assertTrue(red > green + 40 > blue + 80, (red, green, blue))

    def test_a_dropped_folder_shows_each_of_its_models(self) -> None:
        shutil.copytree(FIXTURES, self.site / "my models/glTF")
        self.write("my models/glTF/._arm.gltf", b"\0\5\26\7")
        shutil.copy(ROOT / "assets/models/cherry.glb", self.site / "my models/tree.glb")
        self.show(self.site / "my models")
        self.assertGreater(self.model_area(), 100)
        self.assertEqual(self.text_of("problem"), "")
        models = Select(self.browser.find_element(By.ID, "models"))
        names = [option.text for option in models.options]
        self.assertEqual(names, ["my models/glTF/arm.gltf", "my models/tree.glb"])
        models.select_by_index(1)
        self.enter_frame()
        self.assertGreater(self.model_area(), 100)
        self.assertEqual(self.js("return cubelet.flags()[0]"), "--scene=my models/tree.glb")

    def test_a_missing_buffer_is_named_and_can_be_added(self) -> None:
        self.drop(FIXTURES / "arm.gltf")
        wait_for("a message", lambda: self.text_of("problem"))
        self.assertIn("cannot be shown without “arm.bin”", self.text_of("problem"))
        self.show(FIXTURES / "arm.bin")
        self.assertGreater(self.model_area(), 100)
        self.assertEqual(self.text_of("problem"), "")

    def test_a_missing_texture_is_named_as_text(self) -> None:
        self.show(*self.square("maps/<img src=x>.png"))
        self.assertIn("is shown without “<img src=x>.png”", self.text_of("problem"))

    def test_many_missing_textures_are_counted(self) -> None:
        maps = [f"{key} {key}.png" for key in ("map_Ke", "map_d", "norm", "map_Pr")]
        self.show(*self.square("\n".join(["a.png", *maps])))
        self.assertIn("and 2 more, which were not", self.text_of("problem"))

    def test_a_click_on_the_panel_plays_the_next_clip(self) -> None:
        # The two clips hold the arm still, in two poses.
        model = json.loads((FIXTURES / "arm.gltf").read_text())
        turn = {"bufferView": 0, "componentType": 5126, "count": 1, "type": "VEC4"}
        start = {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 1}
        model["accessors"][1:] = [
            {**start, "type": "SCALAR", "min": [0], "max": [0]},
            {**turn, "byteOffset": 44},
            {**turn, "byteOffset": 60},
        ]
        second = {**model["animations"][0], "name": "raised"}
        model["animations"].append({**second, "samplers": [{"input": 1, "output": 3}]})
        self.show(self.write("arm.gltf", json.dumps(model).encode()), FIXTURES / "arm.bin")
        width, height = self.canvas().size
        above_panel = (0, 0, width, height * 3 // 4)
        before = self.canvas().crop(above_panel).tobytes()
        top = self.js("return frameElement.getBoundingClientRect().top")
        x, y = width // 2 + 50, round(top) + height - 20
        self.mouse("mouseMoved", x, y)
        self.wait_frames()
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, x, y, button="left", clickCount=1)
        wait_for("another pose", lambda: self.canvas().crop(above_panel).tobytes() != before)
