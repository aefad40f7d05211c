"""The size in a JPEG XL header. The decoder offers no way to ask without decoding everything."""

from typing import IO

from cdebrowser.imaging.boxes import boxes
from cdebrowser.imaging.pixels import Size

_RATIOS = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}


def claimed_size(stream: IO[bytes]) -> Size:
    """ISO/IEC 18181-1's SizeHeader, which is before orientation."""
    bits = int.from_bytes(_codestream_start(stream)[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    in_eighths = take(1)

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take((9, 13, 18, 30)[take(2)]) + 1

    height = side()
    if ratio := _RATIOS.get(take(3)):
        return height * ratio[0] // ratio[1], height
    return side(), height


def _codestream_start(stream: IO[bytes]) -> bytes:
    start = stream.read(16)
    if start.startswith(b"\xff\x0a"):
        return start
    for kind, _end in boxes(stream):
        if kind == b"jxlc":
            return stream.read(16)
        if kind == b"jxlp":  # a numbered part
            return stream.read(20)[4:]
    raise EOFError("truncated before the codestream")
