"""Why a link has failed. The words of ssh are those of OpenSSH 9.2."""

import pytest

from ccmux.system.ssh import NO_INPUT, START, failure

REFUSED = "dev@devbox: Permission denied (publickey).\r\n"
LOST_PROXY = "kex_exchange_identification: Connection closed by remote host\r\n"
BEFORE_LOGIN = {"has_output": False, "has_started": False}
IN_START_UP = {"has_output": True, "has_started": False}
STARTED = {"has_output": True, "has_started": True}


@pytest.mark.parametrize(
    ("status", "errors", "stage", "cause"),
    [
        (None, "", BEFORE_LOGIN, "has not answered yet"),
        (
            255,
            "ssh: connect to host devbox port 22: Permission denied\r\n",
            BEFORE_LOGIN,
            "cannot be reached",
        ),
        (255, "config: line 2: Bad configuration option: foo\r\n", BEFORE_LOGIN, "gives up (config: line 2"),
        (None, REFUSED, IN_START_UP, "may wait for input"),
        (0, REFUSED, IN_START_UP, "a start-up file or a forced command"),
        (255, REFUSED, IN_START_UP, "has dropped"),
        (NO_INPUT, "", STARTED, "takes ccmux's input away"),
        (255, "Host key verification failed.\r\n", STARTED, "has dropped"),
        (1, f"{REFUSED}{START}\nccmux: needs Python 3.11\n", STARTED, "status 1 (ccmux: needs Python 3.11)"),
    ],
)
def test_what_is_no_refused_login(status, errors, stage, cause):
    found = failure("devbox", status, errors, **stage)
    assert cause in found.cause
    assert not found.is_refusal


@pytest.mark.parametrize("errors", [REFUSED, "Received disconnect: 2: Too many authentication failures\r\n"])
def test_a_refusal_comes_before_any_output(errors):
    assert failure("devbox", 255, errors, **BEFORE_LOGIN).is_refusal


@pytest.mark.parametrize(
    ("errors", "cause"),
    [
        ("dev@gw: Permission denied (publickey).\r\n", "its jump host gw takes no key"),
        ("ssh: connect to host gw port 22: Connection refused\r\n", "its jump host gw cannot be reached"),
        ("ssh: Could not resolve hostname gw: Name or service not known\r\n", "its jump host gw cannot be"),
        ("channel 0: open failed: connect failed: Connection refused\r\n", "it cannot be reached"),
    ],
)
def test_a_jump_host_is_named_for_its_own_failure_only(errors, cause):
    assert failure("devbox", 255, errors + LOST_PROXY, **BEFORE_LOGIN).cause.startswith(cause)
    assert "jump host" not in failure("devbox", 255, errors, **BEFORE_LOGIN).cause
