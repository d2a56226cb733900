"""Scripted Codex sessions, in the manner of `scenarios`.

Tools go by Codex's own names; in code mode, by the name of the tool that the JavaScript calls.
Calls that start, steer or await agents are left out. An agent without a role is "default".
All play on 0.142.2 too, except agent_variants, question_and_plan, new_resume_fork, kill_and_resume
and blind_spots.
"""

from __future__ import annotations

import json
import os
import shlex
import signal
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lab.codex_lab import CodexLab, CodexPane
from lab.scenarios import Steps, Truth
from lab.system import wait_for

Script = Callable[[CodexLab], Steps]

SHELL = "exec_command"
APPROVAL = r"Would you like to run"
PLAN_APPROVAL = r"Implement this plan\?"
ASKING = rf"{APPROVAL}|{PLAN_APPROVAL}|to answer|submit answer"
BUSY = r"esc to interrupt"
TWO_AGENTS = 'agent evaluator { bash "hold tests" } & agent reviewer { hold review }'
CLASSIC = {"model": "gpt-5.5", "features.daemon_auto_start": False}


@dataclass(frozen=True)
class Scenario:
    name: str
    about: str
    steps: Script
    options: dict[str, Any]  # keyword arguments for CodexLab

    def play(self, lab: CodexLab) -> Steps:
        for truth in self.steps(lab):
            lab.settle()
            confirm(truth)
            yield truth


SCENARIOS: dict[str, Scenario] = {}


def scenario(**options: Any) -> Callable[[Script], Script]:
    def register(steps: Script) -> Script:
        SCENARIOS[steps.__name__] = Scenario(steps.__name__, steps.__doc__ or "", steps, options)
        return steps

    return register


def confirm(truth: Truth) -> None:
    """Raise TimeoutError unless the screen bears a mark out, as far as it shows such things."""
    pane = truth.pane
    if truth.state in ("gone", "suspended"):
        pane.wait_shell()
        return
    pane.wait_screen(ASKING, gone=truth.state != "waiting")
    if truth.state == "idle":
        pane.wait_screen(BUSY, gone=True)
    elif truth.state == "working" and not truth.agents:  # agents show no sign once the main turn is over
        pane.wait_screen(rf"{BUSY}|(?m:^session id: )")
    if truth.background:
        pane.wait_screen("background terminal")


def turn(pane: CodexPane, reply: str, script: str = "", name: str = "Go") -> None:
    """Run one whole turn that ends with the model saying `reply`. A first turn names the thread."""
    pane.prompt(f"{name} [[ {script}{'; ' if script else ''}say {reply} ]]")
    pane.wait_reply(reply)
    pane.wait_screen(BUSY, gone=True)


def run_command(pane: CodexPane, gate: str, name: str = "Go") -> Truth:
    pane.prompt(f'{name} [[ bash "hold {gate}"; say {gate} ]]')
    pane.lab.wait_hold(gate)
    return Truth(pane, "working", tools=[SHELL])


def finish_command(pane: CodexPane, gate: str) -> Truth:
    pane.lab.release(gate)
    pane.wait_reply(gate)
    return Truth(pane, "idle")


def resume(lab: CodexLab, pane: CodexPane, reply: str) -> None:
    """Switch to the thread in which the model said `reply`."""
    pane.prompt(f"/resume {lab.thread_id(f'say {reply}')}")
    pane.wait_reply(reply)


def enter_plan_mode(pane: CodexPane) -> None:
    pane.prompt("/plan")
    pane.wait_screen("Plan mode")


def propose_plan(pane: CodexPane) -> Truth:
    enter_plan_mode(pane)
    pane.prompt(r'Go [[ say "<proposed_plan>\n1. Fix it\n</proposed_plan>" ]]')
    return Truth(pane, "waiting", note="the turn is over and the title does not ask")


# Subagents


@scenario()
def parallel_agents(lab: CodexLab) -> Steps:
    """Evaluator and reviewer run in parallel; the evaluator runs a command; the reviewer ends first."""
    pane = lab.start_codex()
    yield Truth(pane, "idle", note="before the first prompt")
    pane.prompt(f"Review the change [[ {TWO_AGENTS}; hold main & say reviewed ]]")
    lab.wait_hold("tests", "review", "main")
    yield Truth(pane, "working", ["evaluator", "reviewer"], [SHELL])
    lab.release("review")
    yield Truth(pane, "working", ["evaluator"], [SHELL])
    lab.release("tests")
    yield Truth(pane, "working")
    lab.release("main")
    yield Truth(pane, "idle")
    pane.exit()
    yield Truth(pane, "gone")


@scenario(settings=CLASSIC, config_dir="elsewhere")
def parallel_agents_classic(lab: CodexLab) -> Steps:
    """As parallel_agents with no daemon, plain function calls, the first agent tools, and CODEX_HOME."""
    yield from parallel_agents(lab)


@scenario()
def agent_variants(lab: CodexLab) -> Steps:
    """Agents outlive their turn; one has no role, one fails, one is stopped, restarted and delegates."""
    pane = lab.start_codex()
    launch = "agent evaluator task_name=eva { hold a } & agent { hold b } & agent reviewer { error 400 }"
    turn(pane, "launched", launch)
    lab.wait_hold("a", "b")
    yield Truth(pane, "working", ["evaluator", "default"], note="the main turn is over")
    lab.release("b")
    yield Truth(pane, "working", ["evaluator"])
    turn(pane, "stopped", "tool interrupt_agent target=eva")
    yield Truth(pane, "idle")
    wait = "tool wait_agent timeout_ms=600000"
    task = f"[[ agent reviewer {{ hold c }}; {wait} ]]"
    pane.prompt(f"Go [[ tool followup_task target=eva message='{task}'; {wait}; say joined ]]")
    lab.wait_hold("c")
    yield Truth(pane, "working", ["evaluator", "reviewer"], note="each awaits the next")
    lab.release("c")
    pane.wait_reply("joined")
    yield Truth(pane, "idle")


# Waiting for the user


@scenario()
def permission_main(lab: CodexLab) -> Steps:
    """The main agent asks to leave the sandbox: approved with `y`, then denied with Esc."""
    pane = lab.start_codex()
    pane.prompt('Go [[ bash "hold build" ask=true; say build ]]')
    yield Truth(pane, "waiting", pending=[SHELL])
    pane.keys("y")
    lab.wait_hold("build")
    yield Truth(pane, "working", tools=[SHELL])
    yield finish_command(pane, "build")
    pane.prompt('Go [[ bash "touch two" ask=true ]]')
    yield Truth(pane, "waiting", pending=[SHELL])
    pane.keys("Escape")
    yield Truth(pane, "idle", note="denied")


@scenario()
def permission_subagent(lab: CodexLab) -> Steps:
    """A subagent asks after the main turn is over: approved with Enter, then denied with `3`."""
    pane = lab.start_codex()
    script = 'hold start & bash "hold build" ask=true; bash "touch two" ask=true'
    turn(pane, "launched", f"agent evaluator {{ {script} }}")
    lab.release("start")
    yield Truth(pane, "waiting", ["evaluator"], pending=[SHELL])
    pane.keys("Enter")
    lab.wait_hold("build")
    yield Truth(pane, "working", ["evaluator"], [SHELL])
    lab.release("build")
    yield Truth(pane, "waiting", ["evaluator"], pending=[SHELL])
    pane.keys("3")
    yield Truth(pane, "idle", note="denied, which ends the agent's turn")


@scenario()
def question_and_plan(lab: CodexLab) -> Steps:
    """A question that stays open while the model goes on; a plan; an older model's blocking question."""
    pane = lab.start_codex()
    questions = json.dumps([{"title": "Which one?", "options": ["Postgres", "SQLite"]}])
    pane.prompt(f"Go [[ tool request_user_input_async questions='{questions}'; hold think ]]")
    lab.wait_hold("think")
    yield Truth(pane, "waiting", pending=["request_user_input_async"], note="the model is still working")
    lab.release("think")
    yield Truth(pane, "idle", note="the question lapsed with its turn")
    yield propose_plan(pane)
    pane.keys("Enter")
    yield Truth(pane, "idle", note="the plan was carried out")
    pane = lab.start_codex(args=["--model", "gpt-5.5"])
    enter_plan_mode(pane)
    options = [{"label": name, "description": name} for name in ("Postgres", "SQLite")]
    questions = json.dumps([{"id": "store", "header": "Store", "question": "Which?", "options": options}])
    pane.prompt(f"Choose [[ tool request_user_input questions='{questions}' ]]")
    yield Truth(pane, "waiting", pending=["request_user_input"])
    pane.keys("Enter")
    yield Truth(pane, "idle")


# Tools, interruptions and failures


@scenario(mcp=True)
def long_calls(lab: CodexLab) -> Steps:
    """An MCP call; a command that the model polls; a command that is left running."""
    pane = lab.start_codex()
    pane.prompt("Go [[ tool mcp__lab__pause name=lookup; say lookup ]]")
    lab.wait_hold("lookup")
    yield Truth(pane, "working", tools=["mcp__lab__pause"])
    yield finish_command(pane, "lookup")
    pane.prompt('Go [[ bash "hold build" yield_time_ms=500 follow=true; say build ]]')
    wait_for(lambda: len(lab.api.seen("tool_use")) == 3, "the poll")
    yield Truth(pane, "working", tools=[SHELL], note="the call in flight is write_stdin")
    yield finish_command(pane, "build")
    turn(pane, "serving", 'bash "hold server" yield_time_ms=500')
    yield Truth(pane, "idle", background=[SHELL])


@scenario()
def interrupt(lab: CodexLab) -> Steps:
    """Esc during a command, which agents survive; Esc before any output; Ctrl-Z in mid-turn."""
    pane = lab.start_codex()
    pane.prompt('Go [[ agent reviewer { hold review }; bash "hold build" ]]')
    lab.wait_hold("review", "build")
    yield Truth(pane, "working", ["reviewer"], [SHELL])
    pane.keys("Escape")
    yield Truth(pane, "working", ["reviewer"], background=[SHELL], note="after Esc")
    lab.release("review", "build")
    yield Truth(pane, "idle")
    pane.prompt("Go [[ hold think ]]")
    lab.wait_hold("think")
    pane.keys("C-z")
    yield Truth(pane, "suspended")
    pane.shell("fg")
    yield Truth(pane, "working")
    pane.keys("Escape")
    yield Truth(pane, "idle", note="after Esc with no output yet")


@scenario()
def api_errors(lab: CodexLab) -> Steps:
    """Two 500s and a dropped stream that are retried; then a 400 and a usage limit, which end turns."""
    pane = lab.start_codex()
    pane.prompt("Go [[ error 500 times=2 & drop times=3 & hold recovered & say recovered ]]")
    lab.wait_hold("recovered")
    yield Truth(pane, "working")
    yield finish_command(pane, "recovered")
    for status, message in ((400, "Scripted failure"), (429, "usage limit")):
        pane.prompt(f"Go [[ error {status} ]]")
        pane.wait_screen(message)
        yield Truth(pane, "idle", failed=True)


# Sessions


@scenario()
def new_resume_fork(lab: CodexLab) -> Steps:
    """/rename, /new while an agent runs, /resume and /fork, all in one process."""
    pane = lab.start_codex()
    turn(pane, "launched", "agent reviewer { hold review }", name="First")
    pane.prompt("/rename checkout")
    yield Truth(pane, "working", ["reviewer"], note="renamed")
    pane.prompt("/new")
    pane.wait_screen("launched", gone=True)
    yield Truth(pane, "idle", note="the agent belongs to the old thread")
    yield run_command(pane, "build", name="Second")
    yield finish_command(pane, "build")
    resume(lab, pane, "launched")
    yield Truth(pane, "working", ["reviewer"], note="back in the first thread")
    lab.release("review")
    yield Truth(pane, "idle")
    pane.prompt("/fork")
    pane.wait_screen("(?i)forked")
    yield run_command(pane, "lint")
    yield finish_command(pane, "lint")


@scenario()
def two_panes(lab: CodexLab) -> Steps:
    """Two Codexes share a directory, a daemon and a thread name; the later one is prompted first."""
    first = lab.start_codex()
    second = lab.start_codex(split=first)
    second.prompt("Go [[ agent reviewer { hold review }; hold main ]]")
    lab.wait_hold("review", "main")
    yield Truth(first, "idle")
    yield run_command(first, "tests")
    yield Truth(second, "working", ["reviewer"])
    lab.release("review", "main")
    yield Truth(second, "idle")
    first.exit()
    yield Truth(first, "gone", note="its command runs on in the daemon")
    yield Truth(second, "idle")


@scenario()
def kill_and_resume(lab: CodexLab) -> Steps:
    """kill -9 of the pane's Codex, whose work goes on in the daemon; then of a Codex with no daemon."""
    for number, args in enumerate(([], ["--no-daemon"])):
        pane = lab.start_codex(args=args)
        yield run_command(pane, f"build{number}", name=f"Build {number}")
        os.kill(pane.pid, signal.SIGKILL)
        yield Truth(pane, "gone")
        pane.keys("C-c")
        pane.codex(["resume", *args, lab.thread_id(f"build{number}")])
        if args:
            yield Truth(pane, "idle", note="the turn died with the old process")
        else:
            yield Truth(pane, "working", tools=[SHELL], note="the turn never stopped")
            yield finish_command(pane, f"build{number}")


@scenario()
def exec_mode(lab: CodexLab) -> Steps:
    """`codex exec`, which writes no title and uses no daemon."""
    pane = lab.new_pane()
    prompt = 'Go [[ bash "hold build"; hold think ]]'
    pane.shell(shlex.join(["codex", "exec", "--skip-git-repo-check", prompt]))
    lab.wait_hold("build")
    yield Truth(pane, "working", tools=[SHELL])
    lab.release("build")
    lab.wait_hold("think")
    yield Truth(pane, "working")
    lab.release("think")
    yield Truth(pane, "gone")


@scenario()
def blind_spots(lab: CodexLab) -> Steps:
    """Changes that reach neither the title nor a rollout: /resume of a namesake, and a dismissed plan."""
    pane = lab.start_codex()
    turn(pane, "launched", "agent reviewer { hold review }")
    pane.prompt("/new")
    pane.wait_screen("launched", gone=True)
    turn(pane, "second")
    resume(lab, pane, "launched")  # only the first return to a thread writes to its rollout
    resume(lab, pane, "second")
    yield Truth(pane, "idle")
    resume(lab, pane, "launched")
    yield Truth(pane, "working", ["reviewer"], note="both threads have the same name")
    lab.release("review")
    yield propose_plan(pane)
    pane.keys("Escape")
    yield Truth(pane, "idle", note="the plan was dismissed")
