"""How much of a model's context a prompt takes, and making its pictures take less."""

import math

from PIL import Image, ImageDraw, ImageFont, ImageOps

from scrubjay.models.roles import Prompt

BYTES_PER_TOKEN = 3  # prose takes about 4, but times and JSON take less
GRID = (1280, 768)  # pixels, which cost no more than one picture does


def tokens_of(prompt: Prompt, image_tokens: int) -> int:
    """An estimate that errs high."""
    texts = [part for part in prompt if isinstance(part, str)]
    size = sum(len(text.encode(errors="replace")) for text in texts)
    return math.ceil(size / BYTES_PER_TOKEN) + image_tokens * (len(prompt) - len(texts))


def tiled(prompt: Prompt) -> Prompt:
    """With all its pictures in one grid, each under a number."""
    images = [part for part in prompt if not isinstance(part, str)]
    if len(images) < 2:
        return prompt
    across = math.ceil(math.sqrt(len(images)))
    width, height = GRID[0] // across, GRID[1] // across
    grid = Image.new("RGB", (across * width, math.ceil(len(images) / across) * height))
    pen, font = ImageDraw.Draw(grid), ImageFont.load_default(max(height // 10, 12))
    for i, image in enumerate(images):
        x, y = i % across * width, i // across * height
        grid.paste(ImageOps.pad(image, (width - 2, height - 2)), (x, y))
        pen.text((x + 4, y + 2), str(i + 1), "white", font, stroke_width=2, stroke_fill="black")
    numbers = iter(range(1, len(images) + 1))
    parts = [part if isinstance(part, str) else f"(tile {next(numbers)})" for part in prompt]
    return [grid, "The picture is a grid of numbered tiles.\n", *parts]
