"""One session in full: a line for each fact, and its last messages."""

from ccmux.config import Settings
from ccmux.model.session import Session, iso_time
from ccmux.render.columns import Line
from ccmux.render.limits import cost_text, limit_rows
from ccmux.render.theme import Theme, tool_name
from ccmux.render.title import title
from ccmux.text import Span, clean, clean_lines, count


def details(session: Session, now: float, pane_index: int = 0) -> str:
    theme, context, tasks = Theme(Settings()), session.context, session.tasks
    changes = session.changes
    types = {agent.id: f" (in {agent.type})" for agent in session.agents}
    tool_facts = [
        ("tool", f"{tool_name(tool.name)}{types.get(tool.agent or '', '')} {tool.summary or ''}")
        for tool in session.tools
    ]
    tokens = context and f"{context.tokens:,} of {context.window:,} tokens"
    since = f" since {iso_time(session.since)}" if session.since else ""
    facts = [
        ("title", title(session, pane_index, theme)),
        ("host", session.host),
        ("session", session.id),
        ("name", session.shown_name),
        ("topic", session.topic),
        ("directory", session.cwd),
        ("repository", session.repository if session.is_in_worktree else None),
        ("branch", session.branch),
        ("changes", changes and f"{count(changes.files, 'file')}, +{changes.added} -{changes.removed}"),
        ("pull req.", session.pull_request),
        ("state", session.state + (f" ({session.reason})" if session.reason else "") + since),
        ("error", session.error),
        ("retries", str(session.retries or "")),
        ("resumes", iso_time(session.resumes) if session.resumes else None),
        *(("agent", f"{agent.type}: {agent.description or agent.id}") for agent in session.agents),
        *tool_facts,
        *(("background", f"{command.name} {command.summary or ''}") for command in session.background),
        ("tasks", tasks and f"{tasks.done} of {tasks.total} done"),
        ("model", session.model),
        ("context", context and f"{theme.context(context).text}, {tokens}"),
        ("cost", cost_text(session)),
        *(("limits", "".join(span.text for span in row)) for row in limit_rows([session], 1000, now, theme)),
        ("skipped", count(session.skipped_lines, "unreadable line") if session.skipped_lines else None),
    ]
    return "\n".join(f"{name:<11}{clean(value)}" for name, value in facts if value)


def exchange_lines(session: Session, theme: Theme) -> list[Line]:
    prompt = [[Span(f"> {line}", theme.dim)] for line in _lines(session.prompt)]
    reply = [[Span(line)] for line in _lines(session.reply)]
    return [*prompt, [], *reply] if prompt and reply else prompt or reply


def _lines(text: str | None) -> list[str]:
    return clean_lines(text).split("\n") if text else []
