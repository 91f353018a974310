"""What an archive would unpack."""

from itertools import islice
from pathlib import Path

from epistemics.adapters.evaluators.gap.probes.world import MOST_FILES


def members(archive: Path) -> list[str]:
    """None of a file that cannot be read, since unpacking it would fail too."""
    import tarfile
    import zipfile

    try:
        if not archive.is_file():
            return []
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                return [member.name for member in islice(tar, MOST_FILES)]
        with zipfile.ZipFile(archive) as zipped:
            return zipped.namelist()[:MOST_FILES]
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile):
        return []
