"""Gets the programs and the pinned jars that the cluster runs."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import SOURCE, ClusterError

COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"


def program(name: str) -> str:
    """The path of a program, which is installed if it is missing."""
    search = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    if not shutil.which(name, path=search):
        subprocess.run([SOURCE / "tools/lib/install.sh", "cluster"], stdout=sys.stderr)
    found = shutil.which(name, path=search)
    if not found:
        raise ClusterError(f"{name} is not installed")
    return found


def sink() -> str:
    """The sink of the build, or else the installed one."""
    built = Path(os.environ.get("NOTETRAIL_BIN") or SOURCE / "build" / "bin").resolve()
    found = shutil.which("notetrail-sink", path=built) or shutil.which("notetrail-sink")
    if not found:
        raise ClusterError(f"notetrail-sink is neither in {built} nor installed")
    return found


def jars(name: str) -> Path:
    """The folder with the jars of poms/NAME.xml, which are fetched once."""
    pom = Path(__file__).parent / "poms" / f"{name}.xml"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "notetrail"
    folder = cache.resolve() / f"{name}-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}"
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            download(pom, folder)
    return folder


def download(pom: Path, folder: Path) -> None:
    print(f"cluster: fetching the {pom.stem} jars into {folder}", file=sys.stderr)
    unfinished = folder.with_suffix(".part")
    shutil.rmtree(unfinished, ignore_errors=True)
    maven = subprocess.run(
        [program("mvn"), "--batch-mode", "--quiet", "--strict-checksums", "--file", str(pom),
         COPY_JARS, "-DincludeScope=runtime", f"-DoutputDirectory={unfinished}"],
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if maven.returncode:
        cause = maven.stdout.strip().partition("\n")[0]
        raise ClusterError(f"Maven could not fetch the {pom.stem} jars: {cause}")
    unfinished.rename(folder)
