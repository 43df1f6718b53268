"""from_help.py FOLDER VERSION PROGRAM SUMMARY: a man page and completions, from --help."""

import gzip
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROW = re.compile(r"  (\S.*?) {2,}(\S.*)")
COMMAND_NAME = re.compile(r"[a-z][a-z-]*( [a-z][a-z-]*)?")
PAGES = {"notetrail": 1, "notetrail-agent": 8, "notetrail-sink": 8}


@dataclass
class Help:
    usage: str
    paragraphs: list[str] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)

    def flags(self) -> list[str]:
        return [flag for names, _ in self.options for flag in re.findall(r"--[\w-]+", names)]


def read_help(program: Path, command: str = "") -> Help:
    text = subprocess.check_output([program, *command.split(), "--help"], encoding="utf-8")
    usage, *blocks = text.strip().split("\n\n")
    found = Help(usage.removeprefix("Usage:").strip().replace("…", "..."))
    for block in blocks:
        title, *lines = block.splitlines()
        rows = [(row[1], row[2]) for line in lines if (row := ROW.match(line))]
        if title.endswith("Options:"):
            found.options += rows
        elif title.startswith("Commands"):
            found.commands = [name[0] for row, _ in rows if (name := COMMAND_NAME.match(row))]
        else:
            found.paragraphs.append(block)
    return found


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-")
    escaped = re.sub(r"[^\0-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", escaped)
    return re.sub(r"(?m)^(?=[.'])", r"\\&", escaped)


def man_body(described: Help, leave_out: list[tuple[str, str]]) -> list[str]:
    lines = [f".PP\n{roff(paragraph)}" for paragraph in described.paragraphs]
    return lines + [f".TP\n\\fB{roff(names)}\\fR\n{roff(meaning)}"
                    for names, meaning in described.options if (names, meaning) not in leave_out]


def man_page(name: str, title: str, summary: str, top: Help, commands: dict[str, Help]) -> str:
    lines = [title, ".nh\n.ad l", ".SH NAME", roff(f"{name} - {summary}"),
             ".SH SYNOPSIS", roff(top.usage), ".SH DESCRIPTION", *man_body(top, [])]
    if commands:
        lines.append(".SH COMMANDS")
    for command in commands.values():
        lines += [f".SS {roff(command.usage.partition('] ')[2])}", *man_body(command, top.options)]
    others = [rf"\fB{roff(page)}\fR({number})" for page, number in PAGES.items() if page != name]
    lines += [".SH SEE ALSO", ", ".join(others), ".PP", "The manual is in share/doc/notetrail."]
    return "\n".join(lines) + "\n"


def completion(name: str, top: Help, commands: dict[str, Help]) -> dict[str, str]:
    """Fills in the templates beside this file."""
    cases = []
    for command, described in {"": top, **commands}.items():
        prefix = f"{command} " if command else ""
        following = {other.removeprefix(prefix).split()[0]
                     for other in commands if other.startswith(prefix)}
        cases.append(f"    {shlex.quote(command)}) flags='{' '.join(described.flags())}'"
                     f" verbs='{' '.join(sorted(following))}' ;;")
    templates = Path(__file__).parent / "completion"
    common = (templates / "common.in").read_text().replace("@CASES@", "\n".join(cases))
    return {shell: (templates / f"{shell}.in").read_text().replace("@COMMON@", common)
            .replace("@PROGRAM@", name) for shell in ("bash", "zsh")}


def main(folder: Path, version: str, program: Path, summary: str) -> None:
    name, top = program.name, read_help(program)
    section = PAGES.get(name, 8)
    commands = {command: read_help(program, command) for command in top.commands}
    title = f'.TH {roff(name.upper())} {section} "" "notetrail {version}"'
    scripts = completion(name, top, commands)
    folder.mkdir(parents=True, exist_ok=True)
    page = man_page(name, title, summary, top, commands)
    (folder / f"{name}.{section}.gz").write_bytes(gzip.compress(page.encode(), mtime=0))
    (folder / name).write_text(scripts["bash"])
    (folder / f"_{name}").write_text(scripts["zsh"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), sys.argv[4])
