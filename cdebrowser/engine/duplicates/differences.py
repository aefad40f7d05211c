"""How the fine detail of two superimposed pictures differs, once all that an edit may do is taken out."""

import cv2
import numpy as np

from cdebrowser.engine.core.arrays import Floats, Pixels
from cdebrowser.engine.core.cached import cached_property

FAINT = 2.5  # gray levels of detail that compression alone adds or removes
SPARSE = np.s_[1::3, 1::3]
CELLS = 4


class Differences:
    def __init__(self, first: Pixels, second: Pixels) -> None:
        one, other = _detail(first), _detail(second)
        mean = cv2.addWeighted(one, 0.5, other, 0.5, 0)
        self._across = cv2.Sobel(mean, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
        self._down = cv2.Sobel(mean, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
        self._gap = self._unexplained(one - other, np.asarray(mean))
        strength = _local_size(np.maximum(np.abs(one), np.abs(other)))
        difference = _local_size(self._gap)
        noise = min(median(difference[SPARSE]), 2.0)
        # Above 0 where the pictures differ by more than compression and resampling can cause.
        self.excess: Floats = difference - (0.25 * strength + (FAINT + 1.5 * noise))

        strength, difference = strength[SPARSE], difference[SPARSE]
        detailed = strength > FAINT
        self._shared = detailed & (self.excess[SPARSE] < 0)
        clear = self._shared & (strength >= median(strength[self._shared]))
        self.shared_detail = float(self._shared.mean())  # as a share of the frame
        self.agreement = float((self._shared.sum() + 1) / (detailed.sum() + 1))
        self.error = median(difference[clear] / strength[clear])  # typical, where they agree

    @cached_property
    def parallax(self) -> float:
        """The shift in pixels left in parts of the frame. An edit leaves none; a moved camera does."""
        height, width = (side // CELLS for side in self._shared.shape)
        values = np.array([self._across[SPARSE], self._down[SPARSE], self._gap[SPARSE]]) * self._shared
        cells = values[:, : height * CELLS, : width * CELLS].reshape(3, CELLS, height, CELLS, width)
        cells = cells.transpose(1, 3, 0, 2, 4).reshape(CELLS**2, 3, height * width)
        sums = cells[:, :2] @ cells.transpose(0, 2, 1)
        shifts = np.linalg.solve(sums[..., :2] + (0.5 * height * width + 1) * np.eye(2), sums[..., 2:])
        return float(np.sqrt((shifts**2).sum() / CELLS**2))

    def _unexplained(self, gap: Floats, mean: Floats) -> Floats:
        """The gap without what gain, sharpness and the last fraction of a pixel of misalignment explain."""
        curvature = cv2.Laplacian(mean, cv2.CV_32F)
        x = np.linspace(-1, 1, gap.shape[1], dtype=np.float32)[None]
        y = np.linspace(-1, 1, gap.shape[0], dtype=np.float32)[:, None]
        slopes = [
            slope[SPARSE] * at for slope in (self._across, self._down) for at in (1, x[:, 1::3], y[1::3])
        ]
        causes = np.array([mean[SPARSE], curvature[SPARSE], *slopes]).reshape(8, -1)
        sample = gap[SPARSE].ravel()
        weighted = causes / (1 + cv2.blur(np.abs(gap[SPARSE]), (3, 3)).ravel() ** 2 / 4)
        fit = np.linalg.solve(weighted @ causes.T + len(sample) * 0.05 * np.eye(8), weighted @ sample)
        gain, softness, a, b, c, d, e, f = np.clip(fit, -0.6, 0.6).tolist()
        left: Floats = gap - cv2.addWeighted(mean, gain, curvature, softness, 0)
        left -= self._across * ((a + b * x) + c * y)
        left -= self._down * ((d + e * x) + f * y)
        return left


def median(values: Floats) -> float:
    return float(np.partition(values, values.size // 2, axis=None)[values.size // 2]) if values.size else 0.0


def _detail(pixels: Pixels) -> Floats:
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(gray, (5, 5), 0.9) - cv2.blur(gray, (9, 9)), np.float32)


def _local_size(values: Floats) -> Floats:
    """The root mean square around each pixel."""
    return np.asarray(np.sqrt(np.abs(cv2.blur(values * values, (5, 5)))), np.float32)
