import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep tests that share a built book on one worker, so that each book is built once."""
    for item in items:
        if item.path.parent.name in ("site", "publishing") and item.path.stem != "test_stored":
            item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(autouse=True)
def rewound_generator(request):
    """So that a test's draws do not depend on which tests its worker ran before it."""
    generator = getattr(request.module, "RNG", None)
    state = generator and generator.bit_generator.state
    yield
    if generator:
        generator.bit_generator.state = state
