"""A throwaway copy of this machine, with its own mounts, processes and network."""

import pathlib
import select
import subprocess

import pytest

ENTER = """
mount -t tmpfs scratch "$1"
cd "$1"
mkdir upper work root
mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root
mount -t proc proc root/proc
mount -t tmpfs run root/run
mount -t tmpfs tmp root/tmp
mount --bind /dev root/dev
mount --bind "$2" root/mnt
ip link set lo up
exec chroot root sh -ec 'dpkg --version >&2; echo entered; read -r _'
"""
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "LANG": "C.UTF-8"}


class Overlay:
    """Shows `shared` as /mnt. Skips the test where it cannot be made, as without root."""

    def __init__(self, scratch, shared):
        self.holder = subprocess.Popen(
            ["unshare", "--mount", "--net", "--pid", "--kill-child", "sh", "-ec", ENTER, "-",
             scratch, shared], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, text=True, env=ENVIRONMENT)
        if not select.select([self.holder.stdout], [], [], 60)[0]:
            self.holder.kill()
        if self.holder.stdout.readline() != "entered\n":
            pytest.skip(f"no private overlay: {self.holder.communicate(timeout=60)[1].strip()}")
        with open(f"/proc/{self.holder.pid}/task/{self.holder.pid}/children") as children:
            self.first = children.read().strip()

    def path(self, inside):
        return pathlib.Path(f"/proc/{self.first}/root{inside}")

    def spawn(self, script, user="root", **options):
        return subprocess.Popen(
            ["nsenter", "--target", self.first, "--mount", "--net", "--pid", "--root", "--wd",
             "setpriv", "--reuid", user, "--regid", user, "--init-groups",
             "bash", "-ec", f"cd /tmp\n{script}"],
            stdin=subprocess.DEVNULL, text=True, env=ENVIRONMENT, **options)

    def run(self, script, user="root", status=0):
        """Returns what it printed, on both streams."""
        process = self.spawn(script, user, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        said = process.communicate(timeout=120)[0]
        assert status in (None, process.returncode), f"{script}: exit {process.returncode}: {said}"
        return said

    def close(self):
        """Everything inside ends with the first process."""
        self.holder.communicate("\n", timeout=60)
