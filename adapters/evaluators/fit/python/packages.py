"""Which package provides an import, and whether the project has it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from packaging.utils import canonicalize_name

from epistemics.adapters.evaluators.fit.facts import Citation
from epistemics.adapters.evaluators.fit.project import Project
from epistemics.adapters.evaluators.fit.python.manifests import nearest

# Imports whose packages go by quite another name. The first is the one that we suggest.
PROVIDERS = {
    "_pytest": "pytest",
    "Bio": "biopython",
    "Crypto": "pycryptodome pycrypto",
    "Cryptodome": "pycryptodomex",
    "MySQLdb": "mysqlclient",
    "OpenSSL": "pyOpenSSL",
    "PIL": "Pillow",
    "apiclient": "google-api-python-client",
    "attr": "attrs",
    "botocore": "botocore boto3",
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "corsheaders": "django-cors-headers",
    "cv2": "opencv-python opencv-python-headless opencv-contrib-python",
    "dateutil": "python-dateutil",
    "django_filters": "django-filter",
    "dns": "dnspython",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "PyMuPDF",
    "gi": "PyGObject",
    "git": "GitPython",
    "github": "PyGithub",
    "google.protobuf": "protobuf",
    "googleapiclient": "google-api-python-client",
    "gridfs": "pymongo",
    "grpc": "grpcio",
    "jose": "python-jose",
    "jwt": "PyJWT",
    "magic": "python-magic",
    "mpl_toolkits": "matplotlib",
    "multipart": "python-multipart",
    "nacl": "PyNaCl",
    "pkg_resources": "setuptools",
    "pptx": "python-pptx",
    "pydantic_core": "pydantic-core pydantic",
    "rest_framework": "djangorestframework",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "socks": "PySocks",
    "telegram": "python-telegram-bot",
    "usb": "pyusb",
    "websocket": "websocket-client",
    "win32api": "pywin32",
    "win32com": "pywin32",
    "xdist": "pytest-xdist",
    "yaml": "PyYAML",
    "zmq": "pyzmq",
}
# Tools that are there wherever the code that imports them runs.
TAKEN_FOR_GRANTED = ("setuptools", "pip", "nox")

_AFFIXES = re.compile(r"^(?:python|py|django|flask)-|-(?:python|py|binary|headless|slim|cpu|gpu|client|sdk)$")


@dataclass(frozen=True)
class Declared:
    stated: Citation
    names: frozenset[str]  # every spelling by which a declared package may be imported
    local: frozenset[str]

    def missing(self, module: str) -> str | None:
        parts = module.split(".")
        if parts[0] in self.local or parts[0] in TAKEN_FOR_GRANTED:
            return None
        # Namespace packages are named after more than the first part: google.cloud.storage, ruamel.yaml.
        prefixes = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        providers = [name for prefix in prefixes for name in PROVIDERS.get(prefix, "").split()]
        if any(_squashed(name) in self.names for name in (*prefixes, *providers)):
            return None
        return providers[0] if providers else parts[0]


def dependencies(project: Project, path: str) -> Declared | None:
    """The nearest folder that declares any. One with only requirements files adds to the package around it."""
    manifests = []
    for found in nearest(project, path):
        manifests += found
        if any(item.requirements is not None and not item.path.endswith((".txt", ".in")) for item in found):
            break
    listing = [manifest for manifest in manifests if manifest.requirements is not None]
    if not listing:
        return None
    lines = [line for manifest in listing for line in manifest.requirements or ()]
    packages = {canonicalize_name(match[0]) for line in lines if (match := re.match(r"\w[\w.-]*", line.strip()))}
    names = {spelling for package in packages for spelling in _spellings(package)}
    for package, module in project.once(_installed):
        names |= {_squashed(module)} if package in packages else set()
    own = {name.partition(".")[0].replace("-", "_") for manifest in manifests for name in manifest.own_names}
    stated = project.cite(
        listing[0].path, r"^(#\s*)?(dependencies\s*=|install_requires|\[.*(dependencies|packages)\]|\[project\])"
    )
    return Declared(stated, frozenset(names), frozenset(own | project.once(_local_modules)))


def _spellings(package: str) -> Iterator[str]:
    bare = _AFFIXES.sub("", package)
    yield from map(_squashed, (package, bare, bare.removeprefix("py"), bare.rstrip("0123456789")))


def _squashed(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()


def _local_modules(project: Project) -> set[str]:
    """Whatever can be imported by a bare name from some folder: a module or package that is not inside a package."""
    names = set()
    for path in map(PurePosixPath, (file for file in project.files if file.endswith((".py", ".pyi", ".pyx")))):
        for item in (path, *path.parents[:-1]):
            if f"{item.parent}/__init__.py" not in project.files or item.parent.name in ("src", "tests", "test"):
                names.add(item.stem)
    return names


def _installed(project: Project) -> list[tuple[str, str]]:
    """(package, module) for the project's own virtual environment, if it has one: that is exact where names differ."""
    found = []
    for record in (item for name in (".venv", "venv") for item in project.repository.root.glob(f"{name}/{_RECORDS}")):
        package = canonicalize_name(record.parent.name.partition("-")[0])
        modules = re.findall(r"^(\w+)(?:/.*)?\.(?:py|so|pyd),", project.text(str(record)) or "", re.MULTILINE)
        found += [(str(package), module) for module in set(modules)]
    return found


_RECORDS = "lib/python*/site-packages/*.dist-info/RECORD"
