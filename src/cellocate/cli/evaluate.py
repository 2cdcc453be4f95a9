"""`cellocate evaluate`: how well a model of the user's own labels does on unseen proteins."""

from pathlib import Path
from typing import Annotated, Any

from cellocate.cli.progress import progress, say
from cellocate.cli.task_options import option, takes_task, task


@takes_task
def evaluate(
    output: Annotated[
        Path, option("-o --output", "FOLDER", "For metrics.json, predictions.tsv and report.html.")
    ],
    folds: Annotated[int | None, option("--folds", "N", "How many folds. By default, 10.")] = None,
    fold_column: Annotated[
        str | None,
        option("--fold-column", "NAME", "Your own folds. A row with none is only trained on."),
    ] = None,
    jackknife: Annotated[
        bool, option("--jackknife", None, "Leave one out. Homologues are not kept apart.")
    ] = False,
    test: Annotated[Path | None, option("--test", "INPUT", "A separate set to test on.")] = None,
    test_labels: Annotated[
        Path | None, option("--test-labels", "FILE", "The labels of that set.")
    ] = None,
    compare: Annotated[
        bool,
        option("--compare/--no-compare", None, "Also score each descriptor, set and fusion."),
    ] = True,
    **shared: Any,
) -> None:
    """Cross-validate a classifier on your own labelled proteins, keeping homologues together."""
    from cellocate.evaluation import api
    from cellocate.report.evaluation import open_results

    inputs, keywords, sources = task(**shared)
    with open_results(output, inputs=[*sources, *filter(None, [test, test_labels])]) as write:
        evaluation = api.evaluate(
            *inputs,
            folds=folds,
            fold_column=fold_column,
            jackknife=jackknife,
            test=test,
            test_labels=test_labels,
            compare=compare,
            **keywords,
        )
        with progress("Drawing", quiet=shared["quiet"]):
            metrics = write(evaluation)
    if not shared["quiet"]:
        figures = f"accuracy {metrics['accuracy']:.1%}, macro-F1 {metrics['macro_f1']:.3f}"
        if "sensitivity" in metrics:  # with a rare positive class, accuracy says little
            figures += "".join(f", {x} {metrics[x]:.1%}" for x in ("sensitivity", "specificity"))
            figures += f", MCC {metrics['mcc']:.3f}"
        say(f"{evaluation.asked.name}: {figures}; see {output / 'report.html'}")
