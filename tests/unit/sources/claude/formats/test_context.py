"""The windows of 2.1.358 are those that its own status line reported in the lab."""

import json

import pytest

from ccmux.sources.claude.formats import context
from ccmux.sources.claude.formats.settings import SETTINGS_FILE, combine
from ccmux.sources.common.decoding import decode


def measure(
    tokens, model, requested=None, variables=None, *, version=(2, 1, 240), files=(), flag=None, options=None
):
    files = [decode(SETTINGS_FILE, json.dumps(file).encode()) for file in files]
    setup = combine(variables or {}, files, None, flag)
    return context.measure(tokens, model, requested, version, setup, options or {})


K, M = 200_000, 1_000_000


@pytest.mark.parametrize(
    ("model", "variables", "window", "estimated"),
    [
        ("claude-opus-5", {}, M, True),
        ("claude-opus-4-7", {}, M, True),
        ("claude-fable-5-1", {}, M, True),
        ("claude-opus-4-6", {}, K, True),
        ("claude-opus-4-20250514", {}, K, False),
        ("claude-haiku-4-5-20251001", {}, K, False),
        ("claude-3-5-sonnet-20241022", {}, K, False),
        ("glm-5", {}, K, True),
        ("us.anthropic.claude-opus-5", {}, K, True),
        ("claude-opus-5", {"CLAUDE_CODE_USE_VERTEX": "1"}, K, True),
        ("claude-sonnet-5", {"CLAUDE_CODE_USE_VERTEX": "1"}, M, True),
        ("claude-sonnet-5", {"ANTHROPIC_BASE_URL": "http://gateway"}, K, True),
        ("claude-opus-5", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, K, False),
        ("claude-sonnet-4-6", {"ANTHROPIC_MODEL": "sonnet[1m]"}, M, False),
        ("claude-opus-4-6", {"ANTHROPIC_MODEL": "sonnet[1m]"}, K, True),
        ("claude-opus-4-6", {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-opus-4-6[1m]"}, M, False),
        ("glm-5", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}, 128_000, False),
        ("claude-opus-5", {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}, M, True),
        (
            "claude-opus-5",
            {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000", "DISABLE_COMPACT": "1"},
            128_000,
            False,
        ),
    ],
)
def test_windows(model, variables, window, estimated):
    context = measure(1000, model, None, variables)
    assert (context.window, context.estimated) == (window, estimated)


def test_an_option_outranks_all_but_the_use_seen():
    assert measure(100, "m", "m[1m]", options={"m": 400}).percent == 25
    assert measure(100, "m", "m[1m]").window == M
    for tokens in (360_000, 2_500_000):
        context = measure(tokens, "m", options={"m": 400})
        assert context.window >= tokens and context.estimated and context.percent <= 100


WINDOW, NEW, OPUS = "CLAUDE_CODE_AUTO_COMPACT_WINDOW", (2, 1, 358), "claude-opus-5-6"
FOR_OPUS = {"modelSettings": {OPUS: {"autoCompactWindow": 500_000}}}


@pytest.mark.parametrize(
    ("how", "thousands"),
    [
        ({}, 400),
        ({"version": (2, 1, 335)}, 1000),
        ({"model": "claude-sonnet-5", "variables": {"ANTHROPIC_BASE_URL": "http://gateway"}}, 400),
        ({"model": "claude-opus-4-6", "requested": "claude-opus-4-6[1m]"}, 1000),
        ({"model": "acme-5"}, 1000),
        ({"model": "claude-sonnet-4-6", "files": [{"model": "claude-sonnet-4-6[1m]"}]}, 1000),
        ({"model": "claude-sonnet-4-5", "files": [{"autoCompactWindow": 500_000}]}, 200),
        ({"files": [{"autoCompactWindow": 300_000}, {"autoCompactWindow": 250_000}]}, 300),
        ({"files": [{"autoCompactWindow": 250_000} | FOR_OPUS]}, 500),
        ({"files": [{"autoCompactWindow": 300_000}, FOR_OPUS]}, 300),
        ({"files": [{"autoCompactWindow": 50_000}]}, 400),
        ({"files": [{"autoCompactWindow": "big", "env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": 1}}]}, 200),
        ({"files": [{"autoCompactEnabled": False, "autoCompactWindow": 250_000}]}, 1000),
        ({"files": [{"autoCompactWindow": 250_000}], "flag": "500k"}, 500),
        ({"files": [{"autoCompactWindow": 250_000}], "flag": "auto"}, 400),
        ({"variables": {WINDOW: "300k"}, "flag": "500k"}, 300),
        ({"variables": {WINDOW: "300000"}, "files": [{"env": {WINDOW: "500000"}}]}, 500),
        ({"variables": {WINDOW: "50000"}}, 100),
        ({"variables": {"DISABLE_AUTO_COMPACT": "1"}}, 1000),
        ({"variables": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}}, 1000),
        ({"variables": {WINDOW: "300k"}, "options": {OPUS: 640_000}}, 640),
    ],
)
def test_the_window_is_the_one_that_claude_code_counts_against(how, thousands):
    assert measure(60_000, **{"model": OPUS, "version": NEW} | how).window == thousands * 1000


def test_just_past_the_point_of_compaction_is_full_and_far_past_it_was_a_wrong_guess():
    assert measure(410_000, OPUS, version=NEW).percent == 100
    assert measure(600_000, OPUS, version=NEW).percent == 60


def test_only_a_window_that_was_chosen_is_no_guess():
    assert measure(1, OPUS, version=NEW).estimated
    assert not measure(1, OPUS, version=NEW, flag="300k").estimated
