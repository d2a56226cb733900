"""Which flags are kept for a resume, for each agent."""

import shlex

import pytest

from ccmux.sources.claude.formats import commandline as claude_words
from ccmux.sources.claude.formats import kept_flags as claude
from ccmux.sources.codex.formats import commandline as codex_words
from ccmux.sources.codex.formats import kept_flags as codex
from ccmux.sources.codex.reopening import key_variables
from ccmux.sources.common.flags import kept_flags


def kept(line):
    program, *words = shlex.split(line)
    if program == "claude":
        given, rules = claude_words.flag_values(words), claude.FLAGS
    else:
        given, rules = codex_words.split_flags(words)[0], codex.FLAGS
    result = kept_flags(given, rules, {"here": "/srv/here"}.get)
    return shlex.join(result.words), " ".join(result.dropped)


@pytest.mark.parametrize(
    ("line", "words", "dropped"),
    [
        ("claude -c --model x -n SECRET 'a SECRET prompt'", "", ""),
        (
            "claude --disallowedTools 'Bash(a=$b | c)' mcp__x",
            "--disallowedTools 'Bash(a=$b | c)' --disallowedTools mcp__x",
            "",
        ),
        ("claude --tools '' --settings here", "--tools '' --settings /srv/here", ""),
        ("claude --tools Read 'Fix the SECRET'", "--tools Read", "--tools"),
        ("""claude --settings '{"permissions":{}}'""", """--settings '{"permissions":{}}'""", ""),
        ("""claude --settings '{"env":{"A":"SECRET"}}'""", "", "--settings"),
        ("claude --append-system-prompt '- SECRET' --bare", "--bare", "--append-system-prompt"),
        ("claude --new=SECRET -kSECRET", "", "--new -k"),
        ("codex -sread-only --yolo -m x -i a b", "-s read-only --yolo", ""),
        (
            "codex resume ID --local-provider ollama --add-dir=here",
            "--local-provider ollama --add-dir /srv/here",
            "",
        ),
        (
            "codex -c model_provider=work -c features.x=false",
            "-c model_provider=work -c features.x=false",
            "",
        ),
        (
            "codex -c model_providers.a.base_url=https://a.example/v1",
            "-c model_providers.a.base_url=https://a.example/v1",
            "",
        ),
        ("codex -c model_providers.a.base_url=https://a.example/SECRET", "", "-c"),
        ("claude --allowedTools 'Bash(mysql -pSECRET:*)'", "", "--allowedTools"),
        ("codex -c permissions.a.proxy_url=http://u:SECRET@a", "", "-c"),
        ("claude --tools Read 'Fix (the) SECRET'", "--tools Read", "--tools"),
        ("codex -c mcp_servers.a.env.PIN=1234 --new", "", "-c --new"),
    ],
)
def test_what_is_kept_and_what_is_named(line, words, dropped):
    assert kept(line) == (words, dropped)


@pytest.mark.parametrize(
    "words", ['-H "X-Api-Key: sk-1"', "-u bob:hunter2", "--token s.abc", 'API_KEY="sk-1"', '-p"hunter2"']
)
def test_an_allowing_rule_with_a_secret_is_not_kept(words):
    assert kept(shlex.join(["claude", "--allowedTools", f"Bash(run {words})"])) == ("", "--allowedTools")
    assert kept("claude --allowedTools 'Bash(ssh-keygen:*),Bash(git push -u origin:*),Bash(gh secret:*)'")[0]


def test_a_flags_value_is_no_prompt():
    assert not codex_words.read_arguments(["codex", "--local-provider", "ollama", "-i", "a", "b"]).has_prompt
    assert codex_words.read_arguments(["codex", "app-server", "--listen"]).is_utility


@pytest.mark.parametrize(
    ("given", "mode", "is_newer", "expected"),
    [
        ("", "default", False, "--permission-mode default"),
        ("--permission-mode acceptEdits --bare", "plan", True, "--bare --permission-mode plan"),
        ("--permission-mode plan", "acceptEdits", False, "--permission-mode plan"),
        ("", "bypassPermissions", True, ""),
        ("", "auto", False, ""),
        ("--permission-mode acceptEdits", "plan", False, "--permission-mode plan"),
    ],
)
def test_claude_code_comes_back_in_its_last_mode(given, mode, is_newer, expected):
    assert " ".join(claude.in_mode(given.split(), mode, is_newer=is_newer)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", ""),
        ("-s read-only --search", "-s read-only --search"),
        ("--yolo --search", "--search --sandbox read-only --ask-for-approval on-request"),
        ("-c default_permissions=':workspace'", '-c default_permissions=":read-only"'),
        ("-c approvals_reviewer=auto_review", '-c approvals_reviewer="user"'),
        ("-a never", "--sandbox read-only --ask-for-approval on-request"),
    ],
)
def test_no_flag_overrules_what_codex_was_last_set_to(given, expected):
    assert (
        " ".join(
            codex.with_permissions(
                given.split(), codex.Permissions("read-only", "on-request", "user", ":read-only")
            )
        )
        == expected
    )


@pytest.mark.parametrize(("reviewer", "is_kept"), [("user", False), ("auto_review", True)])
def test_automatic_review_stays_off_once_the_user_has_turned_it_off(reviewer, is_kept):
    last = codex.Permissions("workspace-write", "on-request", reviewer)
    assert ("--approve-for-me" in codex.with_permissions(["--approve-for-me"], last)) == is_kept


def test_the_variables_that_a_provider_of_codex_takes(tmp_path):
    (tmp_path / "config.toml").write_text(
        '[model_providers.a]\nenv_key = "KEY"\nenv_http_headers = { "X-Org" = "ORG", X-Team = "TEAM" }\n'
        '[model_providers.b.env_http_headers]\nX-User = "WHO"\n[tui]\ntheme = "dark"\n'
    )
    argv = ("codex", "-c", "model_providers.c.env_http_headers.X-Id=ID")
    assert set(key_variables(str(tmp_path), argv)) == {"KEY", "ORG", "TEAM", "WHO", "ID"}
