import pytest


@pytest.fixture
def other_apps(settings):
    fakes = {name: f"tests.posematch.figures.{name}" for name in ("pictures_tagged", "cut_layers", "add_key")}
    settings.SERVICES = settings.SERVICES | fakes


@pytest.fixture
def ask(project, editor, client_for):
    """`ask(address, body)` posts JSON as an editor, and returns the answer."""
    client = client_for(editor)

    def post(address, body=()):
        return client.post(f"/projects/{project.pk}/poses/{address}", body or {}, "application/json").json()

    return post
