"""Times the `gpu` profile on random weights of its models' real sizes.

python benchmarks/gpu.py VIDEO          on a CUDA card; about 15 GB of weights go to a scratch folder
python benchmarks/gpu.py VIDEO --tiny   anywhere, to check that it runs

Tokenizers come from the `cpu` profile's models. Random weights never stop by themselves, so Whisper
writes to the end of each window, and indexing takes longer than it would with real ones.
"""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import transformers as hf
import typer
from PIL import Image

import scrubjay
from scrubjay.models.hub import fetch
from scrubjay.models.profiles import CPU
from scrubjay.models.registry import Models
from scrubjay.tools.ranker import GRADES

QWEN_TOKENS = ["<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>"]


def qwen(folder: Path, tiny: bool) -> hf.PreTrainedModel:
    """Qwen3-VL-4B."""
    tokenizer = hf.AutoTokenizer.from_pretrained(fetch(CPU.vision, "vision"))
    tokenizer.add_tokens(QWEN_TOKENS, special_tokens=True)
    tokenizer.chat_template = None
    tokenizer.save_pretrained(folder)
    hf.Qwen2VLImageProcessorPil(patch_size=16).save_pretrained(folder)
    _, start, end, pad = tokenizer.convert_tokens_to_ids(QWEN_TOKENS)
    width, layers = (32, 2) if tiny else (2560, 36)
    rope = {"rope_type": "default", "rope_theta": 5e6, "mrope_section": [24, 20, 20]}
    text = {
        "vocab_size": len(tokenizer) if tiny else 151_936, "hidden_size": width,
        "intermediate_size": 32 if tiny else 9728, "num_hidden_layers": layers, "head_dim": 128,
        "num_attention_heads": 2 if tiny else 32, "num_key_value_heads": 1 if tiny else 8,
        "rope_parameters": rope | {"mrope_interleaved": True},
    }  # fmt: skip
    vision = {
        "depth": 3 if tiny else 24, "hidden_size": 32 if tiny else 1024, "out_hidden_size": width,
        "intermediate_size": 32 if tiny else 4096, "num_heads": 2 if tiny else 16,
        "deepstack_visual_indexes": [0] if tiny else [5, 11, 17],
    }  # fmt: skip
    config = hf.Qwen3VLConfig(
        text_config=text, vision_config=vision, vision_start_token_id=start,
        vision_end_token_id=end, image_token_id=pad, tie_word_embeddings=True,
    )  # fmt: skip
    return hf.Qwen3VLForConditionalGeneration(config)


def siglip(folder: Path, tiny: bool) -> hf.PreTrainedModel:
    """SigLIP so400m."""
    copy_all_but_weights(fetch(CPU.image_embedding, "image_embedding"), folder)
    side, shape = (28, (32, 32, 1, 2)) if tiny else (384, (1152, 4304, 27, 16))
    names = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
    tower = dict(zip(names, shape, strict=True))
    hf.SiglipImageProcessorPil(size={"height": side, "width": side}).save_pretrained(folder)
    vision = tower | {"image_size": side, "patch_size": 14}
    return hf.SiglipModel(hf.SiglipConfig(text_config=tower, vision_config=vision))


def whisper(folder: Path, tiny: bool) -> hf.PreTrainedModel:
    """Whisper large-v3-turbo."""
    copy_all_but_weights(base := fetch(CPU.speech, "speech"), folder)
    width, heads, layers = (64, 2, 1) if tiny else (1280, 20, 32)
    config = hf.WhisperConfig.from_pretrained(
        base, d_model=width, encoder_layers=layers, decoder_layers=4, encoder_ffn_dim=4 * width,
        decoder_ffn_dim=4 * width, encoder_attention_heads=heads, decoder_attention_heads=heads,
    )  # fmt: skip
    model = hf.WhisperForConditionalGeneration(config)
    model.generation_config = hf.GenerationConfig.from_pretrained(base, alignment_heads=[[3, 0]])
    return model


def dino(folder: Path, tiny: bool) -> hf.PreTrainedModel:
    """Grounding DINO base."""
    tokenizer = hf.AutoTokenizer.from_pretrained(fetch(CPU.relevance, "relevance"))  # BERT's
    small = {"size": {"shortest_edge": 128, "longest_edge": 256}} if tiny else {}
    images = hf.GroundingDinoImageProcessorPil(**small)
    hf.GroundingDinoProcessor(images, tokenizer).save_pretrained(folder)
    backbone = hf.SwinConfig(
        embed_dim=32 if tiny else 128, depths=[1] * 4 if tiny else [2, 2, 18, 2],
        num_heads=[4, 8, 16, 32], window_size=12, out_indices=[2, 3, 4],
    )  # fmt: skip
    text = {"model_type": "bert", "hidden_size": 24, "num_hidden_layers": 1}
    sizes = {"text_config": text, "encoder_layers": 1, "decoder_layers": 2, "num_queries": 10}
    config = hf.GroundingDinoConfig(backbone_config=backbone, **(sizes if tiny else {}))
    return hf.GroundingDinoForObjectDetection(config)


def copy_all_but_weights(source: Path, folder: Path) -> None:
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("model*"), dirs_exist_ok=True)


def seconds(work: Callable[[], object]) -> float:
    """Of a second run."""
    work()
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main(video: Path, tiny: bool = False) -> None:
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        folders = {make: Path(scratch, make.__name__) for make in (qwen, siglip, whisper, dino)}
        for make, folder in folders.items():
            with torch.device("cpu" if tiny else "cuda"):
                make(folder, tiny).to("cpu", torch.bfloat16).save_pretrained(folder)
        torch.cuda.empty_cache()
        settings = scrubjay.Settings(
            home=Path(scratch, "home"), model_cache=Path(scratch, "converted"), profile="gpu",
            model=folders[qwen], image_embedding_model=folders[siglip], language="en",
            speech_model=folders[whisper], detection_model=folders[dino], cache=False, max_steps=0,
            without=["detect"],  # random weights find things everywhere
        )  # fmt: skip
        measure(video, settings, frames=2 if tiny else 16, tokens=8 if tiny else 200)


def measure(video: Path, settings: scrubjay.Settings, frames: int, tokens: int) -> None:
    models, rng = Models(settings), np.random.default_rng(0)
    vision = models.vision
    for role in ("speech", "ocr", "image_embedding", "text_embedding"):
        models.try_out(role)
    began = time.perf_counter()
    scrubjay.index_video(video, settings=settings)
    print(f"Indexing: {time.perf_counter() - began:.1f} s")

    def noise() -> list[Image.Image]:
        return [Image.fromarray(a) for a in rng.integers(0, 255, (frames, 360, 640, 3), np.uint8)]

    prompt, endings = [*noise()[:4], "What happens?"], [f"Grade axis {i}." for i in range(3)]
    for is_fast in (False, True):
        vision.static_path.is_on = vision.batch_path.is_on = is_fast
        models.image_embedding.resizing_path.is_on = is_fast
        reading_s = seconds(lambda: vision.generate(prompt, 1))
        writing_s = seconds(lambda: vision.generate(prompt, tokens + 1)) - reading_s
        ranking_s = seconds(lambda: vision.choose_each(noise(), endings, GRADES))
        embedding_s = seconds(lambda: models.image_embedding.embed_images(noise()))
        print(
            f"{'Fast' if is_fast else 'Plain'} paths: {tokens / writing_s:.0f} tokens a second; "
            f"{frames / ranking_s:.0f} frames a second ranked, {frames / embedding_s:.0f} embedded"
        )

    detecting_s = seconds(lambda: models.detection.detect_each(noise()[:8], ["car", "person"]))
    print(f"The detector: {min(frames, 8) / detecting_s:.1f} frames a second")

    class Brief:
        """A real model ends an answer with options in about this many tokens."""

        def generate(self, prompt: list, max_tokens: int) -> str:
            return f"A. {vision.generate(prompt, min(tokens, 24))}"

    graph = scrubjay.build_graph(settings.but(model=Brief()))
    asked = {"video": str(video), "question": "What colour is the car?", "options": ["red", "blue"]}
    print(f"A question with options: {seconds(lambda: graph.invoke(asked)):.2f} s")


if __name__ == "__main__":
    typer.run(main)
