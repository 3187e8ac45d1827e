import pytest


@pytest.fixture
def report(capsys, request):
    """Prints figures whether or not output is captured."""

    def show(**figures):
        with capsys.disabled():
            print(f"\n{request.node.name}: " + ", ".join(f"{name} {value}" for name, value in figures.items()))

    return show
