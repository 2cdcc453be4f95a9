import sys

from cellocate.web.server import Server, listen


def test_the_command_listens_on_loopback_with_its_limits(command, tiny_model, monkeypatch):
    served = []

    def run(server, sockets):
        served.append((*sockets[0].getsockname(), server._jobs))

    monkeypatch.setattr(Server, "run", run)
    status, _, said = command("serve", "--model", tiny_model, "--port", 0, "--max-upload", 7)
    ((address, port, jobs),) = served
    assert (status, address, jobs.limits.upload) == (0, "127.0.0.1", 7_000_000)
    assert jobs.models.choose(None) == "tiny.cellocate"
    assert said.startswith(f"Open http://127.0.0.1:{port}\n")


def test_a_busy_port_and_a_missing_model_are_explained(command):
    with listen("127.0.0.1", 0) as ours:
        status, _, said = command("serve", "--port", ours.getsockname()[1])
    assert status == 1
    assert "(Address already in use): give another --port" in said
    assert "error: no model absent" in command("serve", "--port", 0, "--model", "absent")[2]


def test_without_the_extra(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    status, _, said = command("serve", "--port", 0)
    assert status == 1
    assert '-m pip install "cellocate[web]"' in said
