"""Everything that was inferred or left out, in words."""

from __future__ import annotations

from collections.abc import Iterator

from tallymark.analysis.models import Model
from tallymark.analysis.plan import infer_task
from tallymark.analysis.study import Study
from tallymark.analysis.wording import series
from tallymark.catalogue.scores import ECE
from tallymark.inputs.rows import CLUSTER, TRUTH
from tallymark.messages import say

NOTABLE_SUM_GAP = 0.01


def assumptions(study: Study, models: list[Model]) -> list[str]:
    return [*study.notes, *_of_task(study), *_of_scores(study, models), *_of_rows(study)]


def _of_task(study: Study) -> Iterator[str]:
    options, plan = study.options, study.plan
    if options.task is None:
        because = infer_task(study.survey, study.shape, options)[1]
        yield say("assumed.task", task=say(f"task.{plan.task}"), because=because)
    if plan.task == "binary" and options.positive is None:
        yield say("assumed.no_positive") if study.positive is None else say("assumed.positive", label=study.positive)
    if plan.task != "regression" and study.positive is None and plan.task != "binary":
        yield say("assumed.macro" if plan.task == "multiclass" else "assumed.multilabel")
    if plan.task == "regression" and TRUTH in study.shape.widths:
        yield say("assumed.outputs", count=study.shape.widths[TRUTH])
    for model, classes in plan.score_classes:
        if options.labels is None and ("class_scores", model) not in study.shape.column_names:
            yield say("assumed.column_order", labels=series(classes, 4))
            break


def _of_scores(study: Study, models: list[Model]) -> Iterator[str]:
    task, shape = study.plan.task, study.shape
    scored = [model for model in models if model.scores is not None]
    with_scores = {*shape.having("score"), *shape.having("class_scores"), *study.plan.scoring_preds}
    ranked = [model for model in models if model.name in with_scores]
    extents = {model.name: extent for model in models if (extent := study.tally(model.name, "extent"))}
    defaulted = (
        scored if task == "binary" else [m for m in ranked if task == "multilabel" and not study.gave_labels(m.name)]
    )
    groups = {
        "pred_is_score": list(study.plan.scoring_preds),
        "higher_is_positive": [model.name for model in scored if not model.is_lower],
        "lower_is_positive": [model.name for model in scored if model.is_lower],
        "default_cutoff": [
            model.name
            for model in defaulted
            if study.options.rule is None and model.has_labels and (task != "binary" or model.threshold is not None)
        ],
        "not_probabilities": [model.name for model in ranked if task != "regression" and not model.has_probabilities],
        "complement": [model.name for model in scored if model.is_lower and model.has_probabilities],
        "confidence": shape.having("score") if task == "multiclass" else [],
        "score_unused": shape.having("score") if task in ("regression", "multilabel") else [],
        "sums": [
            m.name
            for m in ranked
            if m.has_probabilities and m.name in extents and extents[m.name].sum_gap > NOTABLE_SUM_GAP
        ],
    }
    if not study.options.wants(ECE):
        groups["not_probabilities"] = [name for name in groups["not_probabilities"] if name not in groups["confidence"]]
    yield from (say(f"assumed.{key}", models=series(names)) for key, names in groups.items() if names)


def _of_rows(study: Study) -> Iterator[str]:
    losses = study.losses
    if losses.dropped:
        columns = [
            say("missing_in", column=title.removeprefix("column "), count=count) for title, count in losses.missing_in
        ]
        yield say("assumed.dropped", count=losses.dropped, columns=series(columns))
    if losses.weightless:
        yield say("assumed.weightless", count=losses.weightless)
    if CLUSTER in study.shape.titles and study.at_hand() is None:
        yield say("assumed.clusters_not_computed")
