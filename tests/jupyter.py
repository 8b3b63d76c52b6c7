"""JupyterLab, started by a command as a reader starts it."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager


@contextmanager
def lab_from(command, folder, passing="{}", **variables):
    """Yield the address of the server. ``passing`` is how the command passes an option on."""
    # Lab picks the port, since one picked here could be taken during a long install.
    options = ["--no-browser", "--allow-root", "--port=0", "--IdentityProvider.token=test"]
    options += ["--ip=127.0.0.1", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    home = folder / ".jupyter"
    own = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    process = subprocess.Popen(
        [*command, *map(passing.format, options)],
        cwd=folder,
        env=os.environ | own | variables,
        start_new_session=True,
    )

    def announced_port():
        records = (path.read_bytes() for path in home.glob("jpserver-*.json"))
        return next((json.loads(each)["port"] for each in records if each.endswith(b"}")), None)

    def is_listening():
        assert process.poll() is None
        with socket.socket() as client:
            return (port := announced_port()) and client.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(is_listening, 600)
        yield f"http://127.0.0.1:{announced_port()}/?token=test"
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.25)


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()
