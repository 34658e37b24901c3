import shutil
from pathlib import Path

import numpy as np
import pytest
import rapidocr
import torch
import transformers

from scrubjay import Settings
from scrubjay.algorithms.scene_graph import merge
from scrubjay.errors import ModelError
from scrubjay.models.engines.readers import said_once
from scrubjay.models.hub import fetch
from scrubjay.models.registry import Models
from scrubjay.models.runtime import Runtime, in_batches
from tests.footage import photo, sign

TINY = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def test_owl_vit_finds_and_places_things(models):
    pair = photo("cat").copy()
    pair.paste(photo("coffee").crop((160, 0, 480, 360)), (320, 0))
    [cup] = merge(models.detection.detect(pair, ["bicycle", "cup"]))
    assert cup.label == "cup"
    assert cup.centre[0] > 0.6


def test_grounding_dino_gives_the_boxes_of_its_own_processor_under_the_names_asked(tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "cup", "cat"]
    words += [f"w{i}" for i in range(1012 - len(words))] + ["."]
    words[2], words[3], words[101], words[102] = "x", "y", "[CLS]", "[SEP]"  # where BERT has them
    tokenizer = transformers.BertTokenizer(vocab={word: i for i, word in enumerate(words)})
    images = transformers.GroundingDinoImageProcessorPil(
        size={"shortest_edge": 128, "longest_edge": 256}
    )
    processor = transformers.GroundingDinoProcessor(images, tokenizer)
    processor.save_pretrained(tmp_path)
    backbone = transformers.SwinConfig(
        embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
    )
    config = transformers.GroundingDinoConfig(
        backbone_config=backbone,
        text_config={"model_type": "bert", "vocab_size": len(words), **TINY},
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=10,
    )
    torch.manual_seed(0)
    model = transformers.GroundingDinoForObjectDetection(config).eval()
    model.save_pretrained(tmp_path)

    boxes = Models(Settings(detection_model=str(tmp_path))).detection.detect(
        photo("cat"), ["Red cup", "cat"]
    )

    with torch.no_grad():
        output = model(**processor(images=photo("cat"), text="red cup. cat.", return_tensors="pt"))
    scores = output.logits[0].sigmoid()
    by_name = torch.stack([scores[:, 1:3].amax(-1), scores[:, 4]], dim=1)
    kept = by_name.amax(-1) > 0.35
    assert kept.any()
    assert [box.label for box in boxes] == [["Red cup", "cat"][i] for i in by_name[kept].argmax(-1)]
    [own] = processor.post_process_grounded_object_detection(
        output, torch.zeros(1, 256, dtype=int), threshold=0
    )
    assert np.array([box[1:5] for box in boxes]) == pytest.approx(
        own["boxes"][kept].clamp(0, 1).numpy(), abs=1e-3
    )


def test_clip_fills_the_image_embedding_role(tmp_path, models):
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        fetch(models.name("detection"), "detection")
    )
    tokenizer.save_pretrained(tmp_path)
    transformers.CLIPImageProcessorPil().save_pretrained(tmp_path)
    transformers.CLIPModel(
        transformers.CLIPConfig(text_config=TINY, vision_config=TINY)
    ).save_pretrained(tmp_path)
    clip = Models(
        Settings(image_embedding_model=str(tmp_path), model_cache=tmp_path / "cache")
    ).image_embedding
    vectors = np.concatenate(
        [clip.embed_images([photo("cat"), photo("rocket")]), clip.embed_texts(["a", "b c"])]
    )
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert len(np.unique(vectors, axis=0)) == 4
    assert clip.log_odds(np.array([0.3])) == pytest.approx(0, abs=1e-4)


def test_the_fast_image_tower_agrees_with_the_exact_one(models):
    folder = fetch(models.name("image_embedding"), "image_embedding")
    pixels = transformers.SiglipImageProcessorPil.from_pretrained(folder)(
        photo("cat"), return_tensors="pt"
    )
    with torch.no_grad():
        exact = (
            transformers.SiglipVisionModel.from_pretrained(folder)(**pixels)
            .pooler_output[0]
            .numpy()
        )
    assert (
        models.image_embedding.embed_images([photo("cat")])[0] @ exact / np.linalg.norm(exact)
        > 0.96
    )


def test_a_batch_is_halved_until_it_fits():
    def run(batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError
        return torch.tensor(batch)

    assert in_batches(range(11), 16, lambda batch: run(list(batch))).tolist() == list(range(11))
    with pytest.raises(ModelError, match="out of memory"):
        in_batches([1], 4, lambda batch: run([0] * 4))


def test_a_processor_without_bfloat16_runs_in_single_precision(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    assert Runtime.on("cpu", 1, tmp_path).half == torch.float32


def test_pickled_weights_are_refused(tmp_path):
    config = transformers.BertConfig(vocab_size=8, **TINY)
    config.save_pretrained(tmp_path)
    torch.save(transformers.BertModel(config).state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="safetensors"):
        Models(Settings(text_embedding_model=str(tmp_path))).embed_text(["a"])


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "x", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}'
    )
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="custom code"):
        Models(Settings(text_embedding_model=str(tmp_path))).embed_text(["a"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("role", "name", "message"),
    [
        ("speech", "./nowhere", "does not exist"),
        ("ocr", "tesseract", "no OCR model"),
        ("ocr", "rapidocr:elvish", "elvish"),
    ],
)
def test_a_model_that_is_not_there_names_its_setting(role, name, message):
    with pytest.raises(ModelError, match=f"(?s){message}.*{role}_model"):
        getattr(Models(Settings(**{f"{role}_model": name})), role)


def test_ocr_reads_with_a_recognition_model_given_by_path(tmp_path):
    own = shutil.copy(next(Path(rapidocr.__file__).parent.glob("models/*rec*.onnx")), tmp_path)
    ocr, image = Models(Settings(ocr_model=own)).ocr, sign("Dock 12")
    assert [text for text, _ in ocr.read(image, ocr.find(image, 1))] == ["Dock 12"]


@pytest.mark.parametrize(
    ("span", "answer"),
    [
        ("Ines. The stall is run by Ines", "Ines"),
        ("room 12\nBreak\nRoom 12.", "room 12"),
        ("step by step", "step by step"),
        ("Dr. Ana of St. Montana", "Dr. Ana of St. Montana"),
    ],
)
def test_an_answer_that_runs_from_one_mention_to_the_next_is_said_once(span, answer):
    assert said_once(span) == answer


def test_many_texts_are_embedded_as_each_is_alone(models):
    texts = [f"Item {i} is {'very ' * (i * 7 % 11)}late." for i in range(48)]
    alone = np.concatenate([models.embed_text([text]) for text in texts])
    assert (models.embed_text(texts) @ alone.T).argmax(axis=1).tolist() == list(range(48))
