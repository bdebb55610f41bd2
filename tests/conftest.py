import gc

# Real processes, browsers, long random play and the largest cards.
SLOW = (
    "tests/host/",
    "tests/promises/",
    "tests/test_fuzzer.py",
    "tests/test_random_play.py",
    "tests/ui/test_largest_party.py",
)


def pytest_addoption(parser):
    parser.addoption("--real-bot", action="store_true", help="play every test in SimCord")


def pytest_configure():
    # Each test throws a whole bot away, and at the usual pace collecting takes a tenth of the run.
    gc.set_threshold(100_000)


def pytest_collection(session):
    """Only a process that runs tests imports the bot, so that xdist starts its workers at once."""
    session.config.pluginmanager.import_plugin("tests.support.fixtures")


def pytest_ignore_collect(collection_path, config):
    """The quick loop does not even import the slow folders. None leaves the choice to pytest."""
    slow = [config.rootpath / name for name in SLOW]
    return (config.option.markexpr == "not slow" and collection_path in slow) or None


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker("slow")


def pytest_collection_finish():
    gc.freeze()
