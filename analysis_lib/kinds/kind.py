"""What a kind of data must supply."""

from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from analysis_lib.arrays import Flags, Floats
from analysis_lib.criteria.solutions import Solution
from analysis_lib.data.dataset import Attributes, Dataset
from analysis_lib.data.files.sheet import Sheet
from analysis_lib.distances.space import Space
from analysis_lib.reading.sources import Sources
from analysis_lib.reuse.prototypes import Prototypes
from analysis_lib.reuse.stored import StoredTypology
from analysis_lib.settings.dataset import DatasetSettings
from analysis_lib.settings.methods import Variant

Settings = TypeVar("Settings", bound=DatasetSettings, contravariant=True)


class NewCases(NamedTuple):
    sheet: Sheet
    dataset: Dataset
    notes: dict[str, Flags]
    """The rows of the dataset that each note concerns."""


class Kind(Protocol[Settings]):
    """How one kind of data is read, measured, named and stored."""

    default_algorithms: ClassVar[list[list[str]]] = [["ward"], ["ward_kmeans", "pam"]]
    """From each list, a distance takes the first that suits it."""
    large_algorithms: ClassVar[list[list[str]]] = [["mclas", "clara"]]
    """The defaults for data too large for a matrix."""

    def default_models(self, distances: list[Variant]) -> list[Variant]:
        """Name the algorithms that join the defaults although they use no distance."""
        return []

    def sheet(self, sources: Sources, settings: Settings) -> Sheet:
        """Return the table that has one row per case: ids, weights and covariates."""

    def with_file_settings(self, sheet: Sheet, settings: Settings) -> DatasetSettings:
        """Add what the file itself says, where the study is silent."""
        return settings

    def dataset(self, sheet: Sheet, settings: Settings) -> Dataset:
        """Read the cases, and account for the rows that are left out."""

    def stand_in(self, settings: Settings) -> Dataset | None:
        """Make up data on which to check the distances, when the file cannot be read."""
        return None

    def check(self, dataset: Dataset, settings: Settings, distances: list[Variant]) -> None:
        """Try whatever the report computes that no distance has tried."""
        return

    def with_files_read(self, distance: Variant, sources: Sources, settings: Settings) -> Variant:
        """Replace any option that names a file by that file's content."""
        return distance

    def space(self, data: Any, distance: Variant) -> Space:
        """Set a distance up. Nothing is measured yet."""

    def names(
        self, dataset: Dataset, solution: Solution, attributes: Attributes, settings: Settings
    ) -> list[str]:
        """Name each cluster."""

    def parts(self, settings: Settings) -> list[str]:
        """List the kind's own parts of the report."""

    def prototypes(
        self, dataset: Dataset, space: Space, solution: Solution, distance: Variant
    ) -> tuple[Prototypes, Floats]:
        """Return what stands for each cluster, and each row's distances to these."""

    def stored_reading(self, dataset: Dataset, settings: Settings) -> dict[str, Any]:
        """Fix all that reading decided from the data, which new rows alone could not tell."""

    def read_new(self, sources: Sources, path: str, typology: StoredTypology) -> NewCases:
        """Read new cases as the study's were."""
