"""What the API takes and gives."""

from pydantic import BaseModel, ConfigDict, Field

from cellocate.organisms import Organism
from cellocate.web.jobs import Job, State
from cellocate.web.limits import Limits

SEQUENCES = "FASTA, or one sequence without a header."
MODEL = "One of the server's models. By default, its first."
ORGANISM = "Rules out plastids for animals and fungi. By default, read from each header."


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sequences: str | dict[str, str] = Field(
        description=f"{SEQUENCES} Or an object, id to sequence."
    )
    model: str | None = Field(None, description=MODEL)
    organism: Organism | None = Field(None, description=ORGANISM)


class Status(BaseModel):
    id: str = Field(description="Whoever has it can read and delete the job.")
    state: State = Field(description="A job is loading until its model is ready.")
    model: str
    done: int = Field(description="Records predicted so far.")
    total: int = Field(description="Records in the job, usable or not.")
    error: str | None = Field(description="Why the job failed.")

    @classmethod
    def of(cls, job: Job) -> "Status":
        state = job.state  # read first, so that a finished job is never seen with rows missing
        done, total = len(job.packed_rows), job.total
        return cls(id=job.id, state=state, model=job.model, done=done, total=total, error=job.error)


class Server(BaseModel):
    version: str
    models: list[str] = Field(description="The default first.")
    limits: Limits = Field(description="Sizes are in bytes.")


class Error(BaseModel):
    detail: str = Field(description="The cause, for a person to read.")
