"""A random two-layer encoder on disk, with a tokenizer that spells most words out."""

import string

import torch
import transformers

VOCABULARY = [
    *("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "cat", "sat", "of", "in", "said"),
    *string.ascii_lowercase + string.digits + string.punctuation,
    *(f"##{letter}" for letter in string.ascii_lowercase + string.digits),
]


def write_encoder(folder, family="Bert"):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(VOCABULARY), max_position_embeddings=66, pad_token_id=0, **sizes
    )
    config.intermediate_size = config.hidden_dim = 24
    with torch.random.fork_rng():
        torch.manual_seed(0)
        getattr(transformers, f"{family}Model")(config).save_pretrained(folder)
    numbers = {piece: number for number, piece in enumerate(VOCABULARY)}
    transformers.BertTokenizer(vocab=numbers).save_pretrained(folder)
    return folder
