"""The published model: SigLIP 2 (Tschannen et al. 2025, Apache-2.0), at one revision."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from cdebrowser.progress import Task

NAME = "SigLIP 2"
REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.model"
KEPT_BYTES = 400_000_000  # about what the converted model takes


@dataclass(frozen=True)
class SourceFile:
    name: str
    size: int
    sha256: str

    def matches(self, path: Path, task: Task) -> bool:
        if path.stat().st_size != self.size:
            return False
        digest = hashlib.sha256()
        with path.open("rb") as stream:
            while chunk := stream.read(1 << 23):
                digest.update(chunk)
                report_bytes(task, "Checking the model", stream.tell(), self.size)
        return digest.hexdigest() == self.sha256


FILES = (
    SourceFile(TOKENIZER, 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"),
    SourceFile(WEIGHTS, 1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
)


def report_bytes(task: Task, stage: str, done: int, total: int) -> None:
    task.report(f"{stage} (MB)", round(done / 1e6), round(total / 1e6))


def download_bytes() -> int:
    return sum(file.size for file in FILES)


def offer() -> str:
    """What a user is told before a download."""
    return (
        f"{NAME} (Google, Apache-2.0) from huggingface.co: {download_bytes() / 1e9:.1f} GB, of which "
        f"{KEPT_BYTES / 1e6:.0f} MB are kept. The model runs on this computer, and no photo leaves it."
    )
