import io
import os
import struct
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from cdebrowser.imaging import UnreadableError, decode, limits
from tests.imaging.pictures import chunk, encoded, scene

PHONE = (16320, 12240)

# Decodes a file in several threads at once, with only so many more megabytes of address space.
CAPPED = """
import resource, sys
from concurrent.futures import ThreadPoolExecutor
import cv2
from cdebrowser.imaging import UnreadableError, read

def outcome(path):
    try:
        decoded = read(path)
        return f"{decoded.width} {decoded.pixels.shape} {decoded.pixels.max()}"
    except UnreadableError as error:
        return type(error).__name__

path, threads, megabytes = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
cv2.setNumThreads(0)
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + (megabytes << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
with ThreadPoolExecutor(threads) as pool:
    print(*set(pool.map(outcome, [path] * threads)))
"""


def png(size, rows):
    packer, row = zlib.compressobj(1), bytes(1 + 3 * size[0])
    data = b"".join(packer.compress(row) for _ in range(rows)) + packer.flush()
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def gray_jpeg(size):
    """A color JPEG whose blocks all say "no change from mid-gray": one zero bit each, twice."""
    small = encoded(np.full((16, 16, 3), 128, np.uint8), "JPEG", optimize=True)
    frame, scan = small.index(b"\xff\xc0") + 5, small.index(b"\xff\xda") + 14
    header = small[:frame] + struct.pack(">HH", size[1], size[0]) + small[frame + 4 : scan]
    return header + bytes(min(size[0] * size[1] // 128, 2_000_000)) + b"\xff\xd9"


def capped(tmp_path, content, threads, megabytes):
    if sys.platform != "linux":
        pytest.skip("needs Linux's address space limit")
    (tmp_path / "large").write_bytes(content)
    command = [sys.executable, "-c", CAPPED, tmp_path / "large", str(threads), str(megabytes)]
    # Each of glibc's arenas reserves address space that it never uses.
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"MALLOC_ARENA_MAX": "1"})
    assert run.stderr == ""
    return run.stdout.strip()


def test_many_200_megapixel_photos_at_once(tmp_path):
    assert capped(tmp_path, gray_jpeg(PHONE), threads=6, megabytes=350) == "16320 (192, 256, 3) 128"


def test_200_megapixel_pngs_take_turns(tmp_path):
    content = png(PHONE, PHONE[1])  # 800 MB each, once decoded
    assert capped(tmp_path, content, threads=2, megabytes=1000) == "16320 (192, 256, 3) 0"
    assert capped(tmp_path, content, threads=2, megabytes=200) == "ReadFaultError"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {"progressive": True, "subsampling": 0}),
        ("WEBP", {"method": 0}),
        ("WEBP", {"lossless": True, "method": 0}),
        ("JXL", {"effort": 1}),
    ],
)
def test_a_lack_of_memory_is_not_called_damage(tmp_path, kind, options):
    if kind == "JXL":
        pytest.importorskip("pillow_jxl")
    content = encoded(np.zeros((4000, 4000, 3), np.uint8), kind, **options)
    assert capped(tmp_path, content, threads=1, megabytes=85) == "ReadFaultError"


def test_a_tiff_over_pillows_own_limit_loads_and_leaves_that_limit_alone(monkeypatch):
    fax = Image.fromarray(scene()).convert("1")
    content = encoded(fax, "TIFF", compression="group4")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert np.array_equal(decode(io.BytesIO(content), "a").pixels, fax.convert("RGB"))
    with pytest.raises(Image.DecompressionBombError):
        Image.open(io.BytesIO(content))


def test_a_long_strip():
    decoded = decode(io.BytesIO(gray_jpeg((790, 36861))), "a")
    assert decoded.pixels.shape == (256, 5, 3)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (gray_jpeg((60000, 60000))[:900], "270 megapixels"),
        (png((16500, 16500), 1), "270 megapixels"),
        (png((1, 2_000_000), 1), "1,000,000 pixels a side"),
        (b"GIF89a\xff\xff\xff\xff" + encoded(scene(), "GIF")[10:], "270 megapixels"),
        (b"\xff\x0a" + (2 << 1 | 99_999 << 3 | 1 << 21).to_bytes(9, "little"), "270 megapixels"),
    ],
    ids=["JPEG", "PNG", "thin PNG", "GIF", "JPEG XL"],
)
def test_a_header_over_the_limit_is_refused_naming_it(content, limit):
    if content.startswith(b"\xff\x0a"):
        pytest.importorskip("pillow_jxl")
    with pytest.raises(UnreadableError, match=f"limit of {limit}"):
        decode(io.BytesIO(content), "a")


def test_a_huge_file_is_refused_unread(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    with pytest.raises(UnreadableError, match="the file is over the limit"):
        decode(io.BytesIO(bytes(1001)), "a.nef")


def test_the_budget_is_never_overdrawn_and_all_work_ends():
    budget, held, peaks = limits.Budget(100), [], []

    def work(amount):
        with budget.reserve(amount):
            held.append(min(amount, 100))
            threading.Event().wait(0.001)
            peaks.append(sum(held.copy()))
            held.remove(min(amount, 100))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, np.random.default_rng(0).integers(10, 130, 100).tolist()))
    assert max(peaks) <= 100


def test_small_work_does_not_wait_for_large():
    budget = limits.Budget(1000)

    def small():
        with budget.reserve(5):
            return "done"

    with ThreadPoolExecutor(1) as pool, budget.reserve(5000):
        assert pool.submit(small).result(timeout=60) == "done"
