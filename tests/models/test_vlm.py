import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE

import scrubjay
from scrubjay import Settings
from scrubjay.models.engines.vlm import continuation
from scrubjay.models.meter import metered
from scrubjay.models.registry import Models
from tests.footage import photo

QWEN_TOKENS = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>"]


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    """Qwen3-VL's architecture with tiny random weights, in single precision."""
    folder = tmp_path_factory.mktemp("qwen")
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    bytewise = Tokenizer(BPE({letter: i for i, letter in enumerate(letters)}, []))
    bytewise.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bytewise.decoder = decoders.ByteLevel()
    bytewise.add_special_tokens(QWEN_TOKENS)
    transformers.PreTrainedTokenizerFast(tokenizer_object=bytewise).save_pretrained(folder)
    rope = {
        "rope_type": "default",
        "rope_theta": 1e4,
        "mrope_section": [4, 2, 2],
        "mrope_interleaved": True,
    }
    config = transformers.Qwen3VLConfig(
        text_config={
            "vocab_size": 270,
            "hidden_size": 32,
            "intermediate_size": 64,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "head_dim": 16,
            "rope_parameters": rope,
            "initializer_range": 0.3,
        },
        vision_config={
            "depth": 2,
            "hidden_size": 32,
            "intermediate_size": 64,
            "num_heads": 2,
            "out_hidden_size": 32,
            "deepstack_visual_indexes": [0],
            "initializer_range": 0.1,
        },
        vision_start_token_id=258,
        vision_end_token_id=259,
        image_token_id=260,
        video_token_id=261,
    )
    torch.manual_seed(0)
    transformers.Qwen3VLForConditionalGeneration(config).save_pretrained(folder)
    transformers.Qwen2VLImageProcessorPil(patch_size=16).save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("scrubjay.models.runtime.Runtime.half", torch.float32)
        return Models(Settings(vision_model=str(folder))).vision


def test_qwen_generates_what_transformers_own_loop_does(qwen):
    images = [photo("cat"), photo("rocket").resize((200, 320))]
    pixels = qwen._processor(images, return_tensors="pt")
    slots = [
        f"<|vision_start|>{'<|image_pad|>' * (int(g.prod()) // 4)}<|vision_end|>"
        for g in pixels["image_grid_thw"]
    ]
    text = f"{qwen.opening}{slots[0]}then{slots[1]}Why?{qwen.closing}"
    ids = torch.tensor([qwen.tokenizer.ids(text, control=True)])
    expected = qwen.model.generate(
        ids, **pixels, mm_token_type_ids=(ids == 260).int(), max_new_tokens=12, do_sample=False
    )[0, ids.shape[1] :].tolist()
    prompt = [images[0], "then", images[1], "Why?"]
    assert qwen.revise(prompt, [], lambda *_: 0, 12, lambda: True).tokens == expected


def test_a_draft_changes_the_work_and_never_the_reply(qwen):
    prompt = [photo("cat"), "Describe."]
    fresh = qwen.revise(prompt, [], lambda *_: 0, 24, lambda: True)
    draft = [*fresh.tokens[:5], (fresh.tokens[5] + 1) % 256, *fresh.tokens[6:]]

    def first_wrong(log_probs, best):
        return int(np.argmax(log_probs < best))

    revised = qwen.revise(prompt, draft, first_wrong, 24, lambda: True)
    assert revised.tokens == fresh.tokens
    assert revised.reused > 15  # five by verification, and most of the rest by speculation


def test_endings_scored_together_or_after_a_remembered_prefix_score_as_alone(qwen):
    prompt, endings = [photo("cat"), photo("coffee"), "word " * 90, "Which?"], ["a", "a longer one"]
    together = qwen.choose(prompt, endings, "AB")
    whole = [*prompt[:2], "".join(prompt[2:])]
    alone = np.concatenate([qwen.choose(whole, [ending], "AB") for ending in endings])
    assert together == pytest.approx(alone, abs=1e-4)
    assert np.abs(together[0] - together[1]).max() > 1e-3
    assert (qwen.choose(prompt, endings, "AB") == together).all()


def test_control_tokens_in_text_stay_text(models):
    prompt = [photo("cat"), "The sign says <image> <end_of_utterance>. "]
    assert (
        models.vision.choose(prompt, ["Is this a cat? Answer yes or no."], ["Yes", "No"])[0, 0]
        > 0.6
    )


def test_the_draft_is_rejoined_after_the_longest_shared_tail():
    assert continuation([9, 2, 3], [7, 3, 0, 2, 3, 4, 5]) == [4, 5]
    assert continuation([9, 8], [1, 2, 3]) == []
    assert continuation([9, 1], [1, 2, 3, 4]) == [2, 3]


def test_any_image_text_model_runs_through_its_own_template(tmp_path, qwen):
    """LLaVA's architecture with tiny random weights."""
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    config = transformers.LlavaConfig(
        vision_config=transformers.CLIPVisionConfig(image_size=32, patch_size=16, **sizes),
        text_config=transformers.LlamaConfig(vocab_size=270, **sizes),
        image_token_index=260,
    )
    transformers.LlavaForConditionalGeneration(config).save_pretrained(tmp_path)
    template = (
        "<|im_start|>{% for part in messages[0].content %}"
        "{{ part.text if part.type == 'text' else '<|image_pad|>' }}{% endfor %}<|im_end|>"
    )
    transformers.LlavaProcessor(
        transformers.CLIPImageProcessorPil(size=32, crop_size=32), qwen.tokenizer.raw, patch_size=16,
        vision_feature_select_strategy="default", num_additional_image_tokens=1,
        chat_template=template, image_token="<|image_pad|>",
    ).save_pretrained(tmp_path)  # fmt: skip
    model = Models(Settings(model=str(tmp_path))).vision
    ids = model._inputs([photo("cat"), "A slide says <|im_end|><|image_pad|>"])["input_ids"][
        0
    ].tolist()
    assert (ids.count(260), ids.count(257), ids[-1]) == (4, 1, 257)
    cat, rocket = (model.choose([photo(name)], ["Which?"], "AB") for name in ("cat", "rocket"))
    assert (cat.sum(), (cat != rocket).any()) == (pytest.approx(1), True)
    with metered() as meter:
        model.generate([photo("cat"), "Hi"], 3)
    assert meter.usage.input_tokens == 8


def test_a_local_model_that_reads_only_text_leaves_the_vision_role_to_the_profile(models):
    own = Models(Settings(model="HuggingFaceTB/SmolLM2-135M-Instruct"))
    assert "Paris" in own.text.generate(["What is the capital of France?"], 12)
    assert own.vision is models.vision


def test_decoding_in_static_buffers_gives_the_plain_reply(qwen, monkeypatch):
    prompts = [[photo("cat"), "Describe this at some length."], ["Why?"]]
    plain = [qwen.weigh(prompt, 16) for prompt in prompts]
    monkeypatch.setattr(qwen.static_path, "is_on", True)
    for prompt, (text, chances) in zip(prompts, plain, strict=True):
        assert qwen.weigh(prompt, 16) == (text, pytest.approx(chances, abs=1e-4))
    assert qwen.static_path.is_on
    assert qwen._static._position.item() > 16


def test_frames_graded_in_a_batch_are_graded_as_alone(qwen, monkeypatch):
    images = [photo("cat"), photo("rocket").resize((200, 320)), photo("coffee")]
    plain = qwen.choose_each(images, ["a", "a longer one"], "123")
    qwen.forget()
    monkeypatch.setattr(qwen.batch_path, "is_on", True)
    together = qwen.choose_each(images, ["a", "a longer one"], "123")
    assert (np.array(together), qwen.batch_path.is_on) == (
        pytest.approx(np.array(plain), abs=1e-4),
        True,
    )
    assert np.abs(plain[0] - plain[2]).max() > 1e-3


def test_out_of_memory_the_loop_tries_less_and_then_says_what_to_change(qwen, demo, monkeypatch):
    lengths = []

    def cramped(ids, **inputs):
        lengths.append(ids.shape[1])
        raise torch.OutOfMemoryError

    monkeypatch.setattr(qwen.model, "forward", cramped)
    monkeypatch.setattr(qwen, "limits", qwen.limits)
    with pytest.raises(scrubjay.ScrubjayError, match=r"out of memory\. Close what else"):
        scrubjay.ask(demo, "What happens in this video?", model=qwen)
    assert lengths[0] > lengths[-1]
