"""`compute_metrics` for a Hugging Face Trainer: logits in, a flat dict out."""

import pytest
import torch
from sklearn.metrics import f1_score, log_loss
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments

import tallymark


def compute_metrics(given):
    return tallymark.evaluate(
        given.label_ids, class_scores=given.predictions, score_kind="logit", confidence=None
    ).flat()


@pytest.mark.parametrize("classes", [2, 3])
def test_trainer(classes, tmp_path):
    torch.manual_seed(0)
    rows = [{"input_ids": tokens, "label": int(tokens[0]) % classes} for tokens in torch.randint(1, 20, (200, 6))]
    sizes = {"vocab_size": 20, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = BertForSequenceClassification(BertConfig(num_labels=classes, intermediate_size=16, **sizes))
    settings = TrainingArguments(tmp_path, learning_rate=0.002, use_cpu=True, report_to="none", disable_tqdm=True)
    trainer = Trainer(model, settings, train_dataset=rows, compute_metrics=compute_metrics)
    trainer.train()

    logits, truth, found = trainer.predict(rows)
    name, average = ("test_f1", "binary") if classes == 2 else ("test_macro_f1", "macro")
    assert found[name] == pytest.approx(f1_score(truth, logits.argmax(1), average=average))
    assert found["test_log_loss"] == pytest.approx(log_loss(truth, torch.tensor(logits).softmax(1)), rel=1e-5)
