"""What a study may ask of the machine, and when its work is split."""

from pydantic import Field

from analysis_lib.study.config.base import Model


class Limits(Model):
    """Limits on the work of one job. They change no result."""

    memory_gb: float | None = Field(default=None, gt=0)
    """The most memory that a job may take; by default 90% of this machine's, and no limit on a
    computing cluster."""
    split_above: int = Field(default=20_000, ge=128)
    """Above this many distinct cases, matrices and CLARA's samples are split into several jobs."""
