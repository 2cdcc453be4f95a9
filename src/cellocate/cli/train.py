"""`cellocate train`: a model of the user's own labels."""

from pathlib import Path
from typing import Annotated, Any

from cellocate.cli.progress import say
from cellocate.cli.task_options import option, takes_task, task


@takes_task
def train(
    output: Annotated[Path, option("-o --output", "MODEL", "The file for `predict --model`.")],
    **shared: Any,
) -> None:
    """Train a classifier on your own labelled proteins."""
    from cellocate.evaluation import api
    from cellocate.io.output import open_output
    from cellocate.learning import model_file

    inputs, keywords, sources = task(**shared)
    with open_output(output, inputs=sources) as stream:
        model = api.train(*inputs, **keywords)
        model_file.write(model, stream)
    if not shared["quiet"]:
        names, classifier, fusion = model.plan()[0]
        how = ", ".join(filter(None, [" + ".join(names), classifier, fusion]))
        say(f"wrote {output} ({how}) for the classes {', '.join(model.classes_)}")
