"""The config of a sample's design."""

from typing import Annotated

from pydantic import Field

from analysis_lib.study.config.base import Model, Name, Names, OneOrMore

ByStage = Annotated[list[Name], Field(max_length=2), OneOrMore]


class Design(Model):
    """How the rows were drawn. The clusters' shares and means then get confidence intervals."""

    strata: Names = Field(default_factory=list)
    """The column of strata, or several to cross."""
    units: ByStage = Field(default_factory=list)
    """The column of primary units, such as schools, then perhaps that of a second stage's units."""
    population: ByStage = Field(default_factory=list)
    """The column that counts the units of a row's stratum, then perhaps those of its unit."""

    def columns(self) -> list[str]:
        return [*self.strata, *self.units, *self.population]
