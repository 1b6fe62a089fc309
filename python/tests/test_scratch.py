import torch
from conftest import settings_for

from socialrl.learner.scratch import make_model, make_tokenizer

REPLY = '{"message": "I can close today. Would you be open to $120?", "action": "offer"}'


def tokens(tokenizer, text):
    ids = tokenizer.encode(text)
    assert tokenizer.decode(ids) == text
    return [tokenizer.decode([i]) for i in ids]


def test_under_rules_2_what_is_heard_is_cut_into_words_and_the_rest_into_sentences():
    heard = ['They say: "I worry about being paid. The cash matters."\nThey make no new offer.\n']
    tokenizer = make_tokenizer([[*heard, REPLY]] * 30, 2000, listens=True)
    new = tokens(tokenizer, 'They say: "The cash, being paid."\nThey make no new offer.\n')
    assert {" cash", " being", " paid", "They make no new offer.\n"} <= set(new)
    assert tokens(tokenizer, REPLY)[:2] == ['{"message": "I can close today. ', "Would you be open to $"]
    assert len(tokens(tokenizer, "Zürich 東京")) > 8, "any text can be spelt in bytes"
    assert len(tokenizer) < 400, "BPE's steps toward those tokens are dropped"


def test_under_rules_2_near_prices_start_as_near_tokens():
    model = make_model([[REPLY]] * 30, settings_for("scratch"), torch.device("cpu"), listens=True)
    embeddings, vocabulary = model.network.get_input_embeddings().weight, model.chat.tokenizer.get_vocab()

    def distance(a, b):
        return (embeddings[vocabulary[a]] - embeddings[vocabulary[b]]).norm().item()

    assert distance("50", "51") < distance("50", "55") < distance("50", "80")
    assert distance("99", "10") < distance("99", "90"), "$99 is next to $100"
