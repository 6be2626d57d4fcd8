import pytest


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """A small DeBERTa with random weights, for tests of the work around the model."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import DebertaV2Config, DebertaV2Model

    from inference.warrants.entailment import Checkpoint

    folder = tmp_path_factory.mktemp("deberta")
    pieces = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "[CLS]", "[SEP]"]
    tokenizer = Tokenizer(models.BPE({piece: number for number, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    tokenizer.add_special_tokens(pieces[-2:])
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 257), ("[CLS]", 256))
    tokenizer.save(str(folder / "tokenizer.json"))
    config = DebertaV2Config(
        vocab_size=len(pieces),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        initializer_range=0.2,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        position_biased_input=False,
    )
    torch.manual_seed(0)
    DebertaV2Model(config).save_pretrained(folder)

    class OnDisk(Checkpoint):
        def download(self):
            return folder

    return OnDisk("tiny", "0", layers=(1, 2))


@pytest.fixture
def tiny_best(monkeypatch, tiny_checkpoint):
    monkeypatch.setattr("inference.warrants.best.CHECKPOINT", tiny_checkpoint)


@pytest.fixture
def easy_rows():
    """The right warrant always says "helps", and the wrong one "harms"."""
    topics = ["Tea", "Rain", "Music", "Sport", "Travel", "Sleep", "Art"]
    return [
        {
            "claim": f"{topic} is good",
            "reason": f"{topic} changes us.",
            f"warrant{label}": "change helps",
            f"warrant{1 - label}": "change harms",
            "label": label,
            "debate": topic,
        }
        for topic in topics
        for label in (0, 1)
    ]
