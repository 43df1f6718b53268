import itertools
import shutil

import pytest

from browser import Page, start_chromium
from harness import ROOT, Site, run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker has the cluster and one the browser, so that each is started once."""
    for item in items:
        if "cluster" in item.fixturenames or "hbase" in item.name:
            item.add_marker(pytest.mark.xdist_group("cluster"))
        elif "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("chromium"))


@pytest.fixture
def new_site(tmp_path):
    """Makes embedded sites whose sinks are not started yet."""
    sites = []

    def make(**options):
        sites.append(Site(tmp_path / f"site{len(sites)}", **options))
        return sites[-1]

    yield make
    for made in sites:
        made.close()


@pytest.fixture
def site(new_site):
    return new_site().start_sink()


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    driver = start_chromium(downloads)
    yield driver, downloads
    driver.quit()


@pytest.fixture
def page(chromium, site):
    """A browser for `site`. Any script error fails the test."""
    driver, downloads = chromium
    opened = Page(driver, site, downloads)
    yield opened
    driver.get("about:blank")
    assert opened.faults() == []


class Cluster:
    """Real nginx, Flume and HBase. They are slow to start, so each test gets a namespace."""

    def __init__(self, folder):
        self.home = Site(folder, store="hbase")
        self.numbers = itertools.count()

    def control(self, command, *arguments):
        return run(ROOT / "tools" / "cluster", command, self.home.dir, *arguments, timeout=900)

    def new_site(self, folder, row_key="salted"):
        site = Site(folder, store="hbase", row_key=row_key, port=self.home.port)
        site.edit("sink.conf", "hbase: {", f'hbase: {{ namespace = "test{next(self.numbers)}";')
        return site


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    started = Cluster(tmp_path_factory.mktemp("cluster") / "site")
    started.control("start")
    yield started
    started.control("kill")
    shutil.rmtree(started.home.dir / "cluster")


SET_UPS = ["embedded-salted", "embedded-reversed", "hbase-salted", "hbase-reversed"]


@pytest.fixture(params=SET_UPS)
def any_site(request, tmp_path):
    """A running site of each store and key scheme. With HBase, blocks go through Flume."""
    store, row_key = request.param.split("-")
    if store == "hbase":
        made = request.getfixturevalue("cluster").new_site(tmp_path / "site", row_key)
    else:
        made = Site(tmp_path / "site", row_key=row_key)
    try:
        yield made.start_sink()
    finally:
        made.close()
