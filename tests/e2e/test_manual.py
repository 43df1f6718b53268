"""Holds the manual true: its examples run, it has every command and key, and its links work."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from harness import BIN, ROOT, Site, free_ports, run, simulate

README = ROOT / "README.md"
DOCS = ROOT / "docs"
PAGES = ["integrator", "auditor", "questions", "journal", "disputes", "clones", "lookup",
         "watchlists"]
# For each file of etc/: a command that loads it, and the source that reads its keys.
CONFIGURATIONS = {
    "sink.conf": (["notetrail-sink"], "sink/**/*.c"),
    "agent.conf": (["notetrail-agent", "status"], "agent/**/*.c"),
    "client.conf": (["notetrail", "regions"], "tools/cli/client.c"),
}


def examples(page):
    return "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.S))


def paste(script, folder, **environment):
    """Runs the script, ends whatever it left running, and returns its output."""
    assert script
    with open(folder / "stdout", "w+") as output, open(folder / "stderr", "w+") as errors:
        shell = subprocess.Popen(["bash", "-eux", "-c", script], cwd=folder, stdout=output,
                                 stderr=errors, stdin=subprocess.DEVNULL, start_new_session=True,
                                 env=os.environ | environment)
        try:
            status = shell.wait(timeout=300)
        finally:
            try:
                os.killpg(shell.pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
    assert status == 0, (folder / "stderr").read_text()[-3000:]
    return (folder / "stdout").read_text()


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path):
    site = Site(tmp_path / "bank")
    try:
        site.start_sink().deliver(simulate(tmp_path / "traffic.csv", 20_000))
        paste(examples(DOCS / f"{page}.md"), tmp_path, PATH=f"{BIN}:{os.environ['PATH']}")
    finally:
        site.close()


def test_the_readme_leads_to_a_traced_note(tmp_path):
    """In a folder that borrows the build, and on free ports, to spare a running demo."""
    (tmp_path / "tools" / "lib").mkdir(parents=True)
    shutil.copy(ROOT / "tools" / "run", tmp_path / "tools")
    builder = tmp_path / "tools" / "lib" / "build.sh"
    builder.write_text(f'#!/bin/sh\nexec "{ROOT}/tools/lib/build.sh" "$@"\n')
    builder.chmod(0o755)
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "bin").symlink_to(BIN)

    first, second, *rest = [line.split("#")[0].strip() for line in examples(README).splitlines()]
    assert (first, second) == ("tools/run", "tools/test")
    # The tests on HBase start the cluster that this would.
    rest.remove("tools/run --cluster")
    script = [f"{first} --port {free_ports()} > advice",
              "grep '^  build/bin/' advice | bash -e > advised",
              "tools/run --stop",
              *(re.sub(r"--port \d+", lambda _: f"--port {free_ports()}", line) for line in rest)]
    output = paste("\n".join(script), tmp_path)

    serial = re.search(r" trace (\w+)", (tmp_path / "advice").read_text())[1]
    assert re.search(rf"^{serial} .* withdrawal .* exact", (tmp_path / "advised").read_text(), re.M)
    assert re.search(rf"^{rest[-1].split()[-1]} .* withdrawal .* exact", output, re.M)


def code_spans(page, heading):
    section = page.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return set(re.findall(r"`([^`]+)`", section))


@pytest.mark.parametrize("program", ["notetrail", "notetrail-agent"])
def test_every_command_is_listed(program):
    listing = re.search(r"^Commands.*\n((?:  .*\n)+)", run(program, "--help").stdout, re.M)[1]
    commands = set(re.findall(r"^  ([a-z-]+(?: [a-z-]+)?)", listing, re.M))
    assert len(commands) == len(re.findall(r"^  \S", listing, re.M))
    assert commands - code_spans(DOCS / "commands.md", program) == set()


def test_every_program_and_tool_is_listed():
    page = DOCS / "commands.md"
    assert {path.name for path in BIN.glob("notetrail*")} - anchors(page) == set()
    installed = {path.name for path in ROOT.glob("packaging/*/notetrail-*")}
    assert installed - code_spans(page, "In the packages") == set()
    tools = {f"tools/{path.name}" for path in (ROOT / "tools").iterdir() if path.is_file()}
    usage = run(ROOT / "tools" / "cluster", "--help").stdout
    subcommands = set(re.search(r"\{(.*?)\}", usage)[1].split(","))
    assert (tools | subcommands) - code_spans(page, "In the source") == set()


def every_setting(name):
    """The file of etc/ with the settings that are commented out put in force, and no prose."""
    setting = re.compile(r"\s*(?:# )?\s*((?:\w+ = .*[;(]|\w+: \{|\{ \w+ = |[})]+;).*)")
    lines = map(setting.fullmatch, (ROOT / "etc" / name).read_text().splitlines())
    return "".join(line[1] + "\n" for line in lines if line)


def example_keys(name):
    """As dotted paths, except that the keys of a list's items stand alone."""
    keys, groups = set(), []
    text = re.sub(r'"[^"\n]*"|#.*', "", every_setting(name))
    for key, group, brace in re.findall(r"(\w+) =|(?:(\w+): )?([{}])", text):
        if key:
            keys.add(".".join(filter(None, [*groups, key])))
        elif brace == "{":
            groups.append(group)
        else:
            groups.pop()
    return keys


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_every_key_in_the_source_is_in_etc(name):
    sources = [path.read_text() for path in ROOT.glob(CONFIGURATIONS[name][1])]
    read = {key for source in sources if "nt_config_" in source
            for key in re.findall(r'\w\((?:config|file|group|&item),\s+"([a-z_.]+)"', source)}
    keys = example_keys(name)
    assert len(read) > len(keys) / 2, "the source no longer reads its keys as this test expects"
    assert read - keys - {key.rpartition(".")[0] for key in keys} == set()


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_every_key_in_etc_is_accepted(name, tmp_path):
    """A program names the first key that it does not know."""
    program, *command = CONFIGURATIONS[name][0]
    (tmp_path / name).write_text(every_setting(name) + "last_and_unknown = 1;\n")
    assert "last_and_unknown" in run(program, "-c", tmp_path / name, *command, status=2).stderr


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_the_reference_has_the_keys_of_etc(name):
    assert code_spans(DOCS / "configuration.md", name) - {f"etc/{name}"} == example_keys(name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves():
    broken = [f"{page.name}: {target.name}#{anchor}"
              for page in [*ROOT.glob("*.md"), *DOCS.glob("*.md")] for target, anchor in links(page)
              if not target.exists() or (anchor and anchor not in anchors(target))]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(DOCS.glob("*.md")) - {target for target, _ in links(README)} == set()
