import logging
import os
import shutil
import subprocess
import sys
import time

import pytest

from custody_sdk import errors, local


def run_script(code, folder):
    environment = {**os.environ, "TMPDIR": str(folder)}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=100)


def test_a_policy_may_be_a_dictionary(server):
    assert server.policy.current().policy.evidence_days == 20


def test_a_store_is_kept_and_gathers_no_tokens(tmp_path):
    with local(store=tmp_path / "my store") as first:
        first.user(scope="acme", user="u").add("I live in Lisbon.")
    with local(store=tmp_path / "my store") as second:
        assert [hit.content for hit in second.recall("Lisbon", scope="acme", user="u")] == ["I live in Lisbon."]
        assert [token.id for token in second.tokens.list()] == [second.me().id]
        assert second.verify().ok
        with pytest.raises(errors.NotFoundError, match="started with --operations"):
            second.operations.tools()
    second.close()


def test_the_temporary_store_is_not_the_environments(tmp_path, monkeypatch, caplog):
    noisy = tmp_path / "noisy.mjs"
    noisy.write_text("for (let i = 0; i < 500; i++) console.log('x'.repeat(999)); export default { operations: [] };")
    monkeypatch.setenv("CUSTODY_STORE", str(tmp_path / "production"))
    monkeypatch.setenv("CUSTODY_CHECKPOINT_FILE", str(tmp_path / "checkpoint"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with caplog.at_level(logging.INFO, "custody_sdk.server"), local(args=["--operations", noisy]) as custody:
        custody.checkpoint()
    assert list(tmp_path.iterdir()) == [noisy]
    assert caplog.messages.count("x" * 999) == 500
    assert custody.token not in caplog.text


def test_a_killed_python_leaves_no_server_and_no_store(tmp_path):
    code = """if True:
        import os, custody_sdk
        custody = custody_sdk.local()
        print(*os.listdir(os.environ["TMPDIR"]), flush=True)
        os.kill(os.getpid(), 9)
    """
    killed = run_script(code, tmp_path)
    assert (killed.returncode, killed.stdout[:8]) == (-9, "custody-")
    # Deleting its store is the last thing that the server does.
    deadline = time.monotonic() + 60
    while any(tmp_path.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(tmp_path.iterdir()) == []


def test_a_forked_process_gets_its_own_answers_and_leaves_the_server_running(tmp_path):
    code = """if True:
        import os, sys, custody_sdk
        custody = custody_sdk.local()
        custody.me()
        name = "parent" if os.fork() else "child"
        for _ in range(50):
            assert custody.tokens.mint({"id": name, "scope": "acme"}).conversation.id == name
        if name == "child":
            sys.exit()
        print(os.wait()[1], custody.me().role)
    """
    assert run_script(code, tmp_path).stdout == "0 admin\n"
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_cannot_start_gives_its_reason():
    with pytest.raises(errors.StoreUnavailableError, match="did not start(?s:.*)trustd"):
        local(policy={"trustd": []})


def test_a_start_that_takes_too_long():
    with pytest.raises(errors.StoreUnavailableError, match="start_timeout"):
        local(command=[sys.executable, "-c", "import sys; sys.stdin.read()"], start_timeout=0.1)


def test_a_missing_command_or_node_says_how_to_get_it(tmp_path, monkeypatch):
    node = shutil.which("node")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(errors.NotFoundError, match="Install Node.js"):
        local()
    monkeypatch.delenv("CUSTODY_COMMAND")
    (tmp_path / "node").symlink_to(node)
    with pytest.raises(errors.NotFoundError, match=r"folder where npm installed .* npm link") as caught:
        local()
    assert "Install Node.js" not in str(caught.value)
