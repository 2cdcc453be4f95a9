"""What `predict` and `features` do alike: stream rows into a table, and resume after a kill."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellocate.cli.progress import Tally, progress, say
from cellocate.execution.job import Job, Recipe, can_be_read_again, digest
from cellocate.execution.resume import Checkpoint, Work, open_work
from cellocate.execution.source import Source
from cellocate.execution.stream import Workers, stream
from cellocate.io.database import open_database
from cellocate.io.files import PathLike
from cellocate.io.output import checked_file, remove_partials
from cellocate.io.tables import Format, check_columns, open_table
from cellocate.io.tables.resumable import open_draft


@dataclass(frozen=True)
class Run:
    """One command, with its options."""

    description: str
    recipe: Recipe
    source: Source
    output: Path | None
    format: Format | None
    cpus: int | None
    scheduler: str | None
    quiet: bool
    report: Path | None = None

    @property
    def paths(self) -> list[PathLike]:
        """All that is read, which no output may replace."""
        return [*self.source.paths, *self.recipe.paths]

    def execute(
        self,
        results: Callable[[Any], Iterable[str]],
        open_report: Callable[[Any], AbstractContextManager[Any]] | None = None,
    ) -> None:
        """Both functions are given the job. `results` names the keys that a usable row fills."""
        with ExitStack() as stack:
            work = stack.enter_context(self._work())
            at = work.checkpoint if work else Checkpoint()
            if not at.done:
                at.total = self.source.count()  # finds a broken file before any download
            if self.format is Format.XLSX:
                from cellocate.io.tables.xlsx import check_rows

                check_rows(at.total or 0)
            job = self.recipe.job(device="cpu") if self.scheduler else self.recipe.job()
            check_columns(job.columns, self.format)
            for warning in job.warnings:
                _warn(warning)
            items = stack.enter_context(
                self.source.items(
                    job,
                    self.source.parts(job, at.place),
                    cpus=self.cpus,
                    warn=_warn,
                    kept=work.notebook if work else None,
                )
            )
            workers = stack.enter_context(self._workers(job))
            if work and self.output and self.format:
                self._begin(work)
                draft = open_draft(self.output, job.columns, self.format, work.folder, at.table)
                table: Any = stack.enter_context(draft)
            else:
                table = stack.enter_context(
                    open_table(self.output, job.columns, self.format, inputs=self.paths)
                )
            tallies = [stack.enter_context(open_report(job))] if open_report else []
            tallies.append(tally := Tally(results(job), profiles=self.source.has_profiles))
            for each, saved in zip(tallies, at.tallies, strict=False):
                vars(each).update(saved)

            def save(work: Work) -> None:
                at.table, at.tallies = table.mark(), [vars(each) for each in tallies]
                work.save()

            database = work.database if work else stack.enter_context(open_database())
            with (
                progress(self.description, at.total, done=at.done, quiet=self.quiet) as advance,
                closing(stream(job, items, workers, database)) as batches,
            ):
                for batch in batches:
                    table.write(batch.rows)
                    for each in tallies:
                        for protein, row in zip(batch.proteins, batch.rows, strict=True):
                            each.add(protein, row)
                    at.place, at.done = batch.place, at.done + batch.items
                    if work and work.is_due:
                        save(work)
                    advance(batch.items)
            if work and not tally.is_usable:
                work.discard()
            elif work:
                save(work)  # packing the table, or the report, may yet fail
            tally.conclude()

    @contextmanager
    def _work(self) -> Iterator[Work | None]:
        """None if there is no file to continue, or the input would not come again."""
        file = checked_file(self.output, self.paths)
        if file is None or not all(map(can_be_read_again, self.paths)):
            yield None
            return
        stamp = self.source.stamp()
        layout = stamp and digest([stamp, self.format, self.report is not None])
        with open_work(file, self.recipe.digest(), layout) as work:
            try:
                yield work
            except BaseException:
                if work.is_worth_keeping and not self.quiet:
                    say(f"the same command will continue from the work in {work.folder}")
                raise

    def _begin(self, work: Work) -> None:
        if self.report and work.was_there:
            remove_partials(self.report)
        if work.change:
            _warn(f"starting again: {work.change}")
        elif work.checkpoint.done and not self.quiet:
            say(f"resuming after {work.checkpoint.done:,} records")
        work.begin()

    @contextmanager
    def _workers(self, job: Job) -> Iterator[Workers]:
        if self.scheduler is None:
            yield self.source.workers(job, self.cpus)
            return
        from cellocate.execution.cluster import cluster_workers

        chain = self.source.chain
        with cluster_workers(self.scheduler, self.recipe, job.batch_size, chain, say) as workers:
            yield workers


def _warn(message: str) -> None:
    say(f"warning: {message}")
