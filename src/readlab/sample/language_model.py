"""A BERT small enough to train in seconds, so that the demo downloads nothing."""

from pathlib import Path

import torch
import transformers

_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
# Longer words are split in two, as a real tokenizer splits rare ones.
_LONGEST_PIECE = 8


def train_tiny_bert(texts: list[str], folder: Path, seed: int, steps: int = 150) -> None:
    """Train a masked language model on `texts` (tokens between spaces), and save it."""
    transformers.logging.disable_progress_bar()
    words = {word for text in texts for word in text.split()}
    pieces = {word[:_LONGEST_PIECE] for word in words}
    pieces |= {f"##{word[_LONGEST_PIECE:]}" for word in words if len(word) > _LONGEST_PIECE}
    vocabulary = {piece: index for index, piece in enumerate(_SPECIAL + sorted(pieces))}
    tokenizer = transformers.BertTokenizer(vocab=vocabulary)
    ids = tokenizer(texts, padding=True, return_tensors="pt")["input_ids"]

    torch.manual_seed(seed)
    network = transformers.BertForMaskedLM(
        transformers.BertConfig(
            vocab_size=len(vocabulary),
            hidden_size=32,
            num_hidden_layers=2,
            num_attention_heads=2,
            intermediate_size=64,
            max_position_embeddings=128,
        )
    )
    optimiser = torch.optim.AdamW(network.parameters(), lr=5e-3)
    for _ in range(steps):
        batch = ids[torch.randint(len(ids), (32,))]
        masked = (torch.rand(batch.shape) < 0.2) & (batch >= len(_SPECIAL))
        network(
            batch.masked_fill(masked, tokenizer.mask_token_id),
            attention_mask=batch != tokenizer.pad_token_id,
            labels=batch.masked_fill(~masked, -100),
        ).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
