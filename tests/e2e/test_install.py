"""Installs the last commit both ways, from a fresh clone that is gone before anything runs."""

import os
import re
import shutil
import socket
import subprocess
import warnings

import pytest

import harness
from harness import ROOT, Site, run, wait_until
from overlay import Overlay

pytestmark = pytest.mark.xdist_group("install")

DAEMONS = ["notetrail-sink", "notetrail-agent"]
CAPTURE = "serial,time\n{},2024-05-01 09:30:00\n"


def shell(script, *arguments):
    return run("/bin/bash", "-ec", script, "-", *arguments, timeout=900).stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Holds packages/, what they hold in unpacked/, and what `cmake --install` made in prefix/."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout, so it cannot be cloned")
    if changes := shell('git -C "$1" status --porcelain', ROOT):
        warnings.warn(f"the install tests use the last commit, without:\n{changes}")
    folder = tmp_path_factory.mktemp("install")
    # Without optimisation, the build takes a fraction of the time.
    shell("""cd "$1"
        git clone -q --depth 1 "$2" clone
        clone/packaging/build -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None
        cmake --install clone/build --prefix "$1/prefix"
        mv clone/build/packages .
        for package in packages/*.deb; do dpkg-deb --extract "$package" unpacked; done
        """, folder, ROOT.as_uri())
    shutil.rmtree(folder / "clone")
    return folder


@pytest.fixture(params=["prefix", "unpacked/usr"])
def prefix(request, built):
    return built / request.param


def test_the_main_job_needs_no_checkout(prefix, tmp_path, monkeypatch):
    monkeypatch.setattr(harness, "BIN", prefix / "bin")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day.csv").write_text(CAPTURE.format("F5F8385368"))
    site = Site(tmp_path / "bank")
    try:
        site.start_sink().deliver("day.csv")
        assert [row["serial"] for row in site.rows("trace", "F5F8385368")] == ["F5F8385368"]
        status, page, _ = site.http("/", token=None)
        files = re.findall(r'(?:src|href)="/?([^":]+\.(?:js|css))"', page.decode())
        assert status == 200 and "page/chart.min.js" in files
        for name in files:
            assert site.http(f"/{name}", token=None)[0] == 200, name
    finally:
        site.close()


def test_the_manual_and_every_example_are_installed(prefix):
    docs = prefix / "share" / "doc"
    installed = {path.name for path in docs.rglob("*")}
    committed = shell('git -C "$1" ls-tree -r --name-only HEAD docs etc', ROOT).split()
    assert {os.path.basename(path) for path in committed} <= installed


def test_man_pages_have_the_commands_and_their_options(prefix):
    pages = {}
    for path in prefix.glob("share/man/*/*.gz"):
        shown = run("/usr/bin/env", "MANWIDTH=200", "man", "--warnings", "--local-file", path)
        assert shown.stderr == ""
        pages[path.name.split(".")[0]] = shown.stdout
    listing = run(prefix / "bin" / "notetrail", "--help").stdout.split("Commands:\n")[1]
    for line in listing.split("\n\n")[0].splitlines():
        assert re.split(" {2,}", line.strip())[1] in pages["notetrail"]
    assert "--any-device" in pages["notetrail"]
    assert "--timeout" in pages["notetrail-agent"]
    assert "--config" in pages["notetrail-sink"]


COMPLETE = {
    "bash": """source "$1/share/bash-completion/completions/$2"; shift
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "_$1" "$1" "${@: -1}"; echo "${COMPREPLY[@]}" """,
    "zsh": """script=$1/share/zsh/vendor-completions/_$2; shift
        words=("$@") CURRENT=$# PREFIX=${@[-1]}
        compadd() { shift; print -r -- ${(M)@:#$PREFIX*} }
        complete() { source $script }; complete""",
}


@pytest.mark.parametrize("language", COMPLETE)
@pytest.mark.parametrize("typed, offered", [
    ("notetrail tra", "trace transaction"),
    ("notetrail -c users agents ", "enrol revoke"),
    ("notetrail agents enrol ATM-1 --any", "--any-device"),
    ("notetrail lookup ", ""),
    ("notetrail -c ", ""),
    ("notetrail-agent -c agent.conf flush --t", "--timeout"),
    ("notetrail-sink --v", "--version"),
])
def test_completion(built, language, typed, offered):
    result = run(f"/bin/{language}", "-c", COMPLETE[language], "-", built / "prefix",
                 *typed.split(" "))
    assert (result.stdout.strip(), result.stderr) == (offered, "")


def test_only_the_sink_needs_the_servers_libraries(built):
    for package in "notetrail", *DAEMONS:
        needs = shell('dpkg-deb --field "$1"_*.deb Depends', built / "packages" / package)
        assert "libglib2.0" in needs
        for library in "rocksdb", "thrift", "microhttpd", "jemalloc":
            assert (library in needs) == (package == "notetrail-sink"), needs


@pytest.mark.parametrize("daemon", DAEMONS)
def test_the_units_are_hardened(built, daemon):
    run("/usr/bin/systemd-analyze", "security", "--offline=true", "--threshold=20",
        built / f"unpacked/usr/lib/systemd/system/{daemon}.service")


class Unit:
    """Runs a unit's commands as systemd would, but with none of its confinement."""

    def __init__(self, machine, name):
        self.machine = machine
        self.text = machine.path(f"/usr/lib/systemd/system/{name}.service").read_text()
        self.log = machine.path(f"/tmp/{name}.log")
        for line in self.lines("ExecStartPre").splitlines():
            machine.run(line.lstrip("+"), "root" if line[0] == "+" else self.lines("User"))
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as told, open(self.log, "w") as log:
            notify = machine.path("/run/notify")
            notify.unlink(missing_ok=True)
            told.bind(str(notify))
            notify.chmod(0o666)
            told.settimeout(60)
            self.process = machine.spawn(
                f"umask {self.lines('UMask')}; export NOTIFY_SOCKET=/run/notify\n"
                f"exec env {self.lines('Environment')} {self.lines('ExecStart')}",
                self.lines("User"), stdout=log, stderr=log)
            while b"READY=1" not in told.recv(4096):
                pass
        self.find_pid = f"MAINPID=$(pgrep -x {name})\n"

    def lines(self, key):
        return "\n".join(re.findall(f"(?m)^{key}=(.*)", self.text))

    def reload(self):
        self.machine.run(self.find_pid + self.lines("ExecReload"), self.lines("User"))

    def stop(self):
        self.machine.run(self.find_pid + "kill $MAINPID")
        assert self.process.wait(timeout=60) == 0, self.log.read_text()


@pytest.fixture
def machine(built, tmp_path):
    if os.path.exists("/etc/notetrail"):
        pytest.skip("this machine has notetrail's packages, or had them")
    overlay = Overlay(tmp_path, built / "packages")
    try:
        overlay.run("dpkg --install /mnt/*.deb")
        yield overlay
    finally:
        overlay.close()
    assert not os.path.exists("/etc/notetrail")


def follow_the_manual(machine):
    """Returns the units that it started."""
    units = []
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "install.md").read_text(), re.S)
    for line in "".join(blocks).splitlines():
        if line.startswith("systemctl enable --now "):
            units.append(Unit(machine, line.split()[-1]))
        else:
            machine.run(line)
    return units


def await_trace(machine, serial):
    wait_until(lambda: "ATM-0042" in machine.run(f"notetrail trace {serial} --format csv 2>&-",
                                                 status=None), 60, serial)


def test_from_packages_to_a_traced_note(machine):
    assert machine.run("systemd-analyze verify --man=no notetrail-{sink,agent}.service") == ""
    sink, agent = follow_the_manual(machine)
    files = re.findall(r"\| `(/\S+)` \| `(\S+)` \| (\d+) \|",
                       (ROOT / "docs" / "install.md").read_text())
    assert files
    for path, owner, mode in files:
        assert machine.run(f"stat -c '%U:%G %a' {path}").split() == [owner, mode], path
    assert "local" not in machine.run("notetrail agents --format csv")

    sink.reload()
    agent.reload()
    machine.run("useradd --create-home --user-group --groups notetrail-inbox atm")
    machine.run(f"""umask 077; cd /var/lib/notetrail-inbox; mkdir may
        echo '{CAPTURE.format("F5F8385368")}' >may/day.csv""", "atm")
    await_trace(machine, "F5F8385368")
    assert "client.token" in machine.run("notetrail trace F5F8385368", "atm", status=2)
    machine.run("echo correct-horse | notetrail users add li --role teller")
    assert "ATM-0042" in machine.run("""HOME=~atm
        install -D /etc/notetrail/client.conf ~/.config/notetrail/client.conf
        echo correct-horse | notetrail login li
        notetrail trace F5F8385368""", "atm")
    agent.stop()
    sink.stop()


def test_tls_a_new_key_and_commands_run_by_root(machine):
    machine.run("""notetrail-sink-setup UTC
        cd /etc/notetrail
        openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -days 90 \\
            -addext subjectAltName=DNS:localhost -keyout sink.crt.key -out sink.crt
        chown notetrail-sink sink.crt.key
        sed -i 's/# tls_/tls_/' sink.conf
        sed -i 's|^url.*|url = "https://localhost:8470"; ca_file = "sink.crt";|' client.conf""")
    sink = Unit(machine, "notetrail-sink")
    for serial, option in ("F5F8385368", ""), ("F5F8385369", "--new-key"):
        machine.run(f"""notetrail agents enrol ATM-0042 --output atm42 {option}
            notetrail-agent-setup atm42
            rm -r atm42
            echo '{CAPTURE.format(serial)}' | notetrail-agent -c /etc/notetrail/agent.conf submit -
            notetrail-agent -c /etc/notetrail/agent.conf flush --timeout 60""")
        await_trace(machine, serial)
    Unit(machine, "notetrail-agent").stop()
    assert machine.run("find /var/lib/notetrail-agent ! -user notetrail-agent") == ""
    sink.stop()


def test_data_and_keys_outlive_the_packages(machine):
    sink, agent = follow_the_manual(machine)
    machine.run(f"echo '{CAPTURE.format('F5F8385368')}' >/var/lib/notetrail-inbox/one.csv")
    await_trace(machine, "F5F8385368")
    machine.run("notetrail agents enrol ATM-0043 --output other")
    agent.stop()
    sink.stop()

    def kept():
        return machine.run("""cd /etc/notetrail; find /var/lib/notetrail-* \\
            *-site.conf *.key *.token -type f -exec sha256sum {} + | sort""")

    before = kept()
    assert "nothing was changed" in machine.run("notetrail-sink-setup UTC", status=2)
    assert "nothing was changed" in machine.run("notetrail-agent-setup other", status=2)
    machine.run("""echo '# ours' >>/etc/notetrail/sink.conf
        dpkg --install /mnt/*.deb
        grep -q ours /etc/notetrail/sink.conf
        dpkg --purge notetrail notetrail-sink notetrail-agent
        test ! -e /usr/bin/notetrail-sink""")
    assert kept() == before

    machine.run("dpkg --install /mnt/*.deb")
    sink, agent = (Unit(machine, name) for name in DAEMONS)
    machine.run(f"echo '{CAPTURE.format('F5F8385369')}' >/var/lib/notetrail-inbox/two.csv")
    await_trace(machine, "F5F8385369")
    await_trace(machine, "F5F8385368")
    agent.stop()
    sink.stop()


def test_a_user_without_sudo_is_told_what_to_have_installed():
    if os.geteuid() == 0:
        as_user = ["/usr/bin/setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
    else:
        as_user = []
    # With no PATH there is no sudo, and no package is found.
    result = subprocess.run(
        [*as_user, "/usr/bin/env", "PATH=/nonexistent", "/bin/bash", "-s", "build"], cwd="/",
        input=(ROOT / "tools/lib/install.sh").read_text(), capture_output=True, text=True,
        timeout=60)
    assert result.returncode == 2
    assert re.search("administrator.*\n.*apt-get install .*librocksdb-dev", result.stderr)
