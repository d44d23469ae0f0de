"""Writes pictures as an animated GIF, which PowerPoint plays."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.files.atomic import atomic_write


def write_gif(
    path: Path,
    frames: Sequence[Image.Image],
    milliseconds: Sequence[int],
    checkpoint: Checkpoint = no_checkpoint,
) -> None:
    """Writes the frames with one palette, from the first, middle and last, so that nothing flickers."""
    width, height = frames[0].size
    sample = Image.new("RGB", (width, 3 * height))
    for place, frame in enumerate((frames[0], frames[len(frames) // 2], frames[-1])):
        sample.paste(frame, (0, place * height))
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *others = (
        each.quantize(palette=palette, dither=Image.Dither.NONE) for each in paced(frames, checkpoint)
    )
    with atomic_write(path) as file:
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=paced(others, checkpoint),
            duration=list(milliseconds),
            loop=0,
            optimize=False,
        )
