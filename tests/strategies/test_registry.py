import pytest

from scrubjay import Settings
from scrubjay.models.registry import Models
from scrubjay.strategies.registry import strategy_name


@pytest.mark.parametrize(
    ("settings", "strategy"),
    [
        ({}, "small"),
        ({"vision_model": "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"}, "small"),
        ({"vision_model": "/Volumes/T5/Qwen3-VL-8B"}, "agent"),
        ({"vision_model": "http://smolvlm-box/v1#new-model"}, "agent"),
        ({"vision_model": "Qwen/Qwen3-VL-8B-Instruct", "strategy": "small"}, "small"),
        ({"text_model": "http://box/v1#reads-only-text"}, "agent"),
        ({"model": "http://box/v1#big", "preset": "uniform"}, "published"),
        ({"preset": "video-rag"}, "published"),
        ({"strategy": "Published"}, "published"),
    ],
)
def test_the_strategy_follows_the_setting_and_else_the_table_of_models(settings, strategy):
    models = Models(Settings(**settings))
    assert strategy_name(models) == strategy
    assert models.settings.method.routing == (strategy != "published")


def test_a_folder_is_known_by_its_config_and_not_by_its_name(tmp_path):
    for name, kind in (("smolvlm", "qwen3_vl"), ("big", "smolvlm")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text(f'{{"model_type": "{kind}"}}')
    chosen = [
        strategy_name(Models(Settings(vision_model=tmp_path / n))) for n in ("smolvlm", "big")
    ]
    assert chosen == ["agent", "small"]
