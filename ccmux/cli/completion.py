"""`ccmux completion`: scripts made from the command line's own definition."""

from argparse import Action, ArgumentParser, Namespace, _SubParsersAction

from ccmux.cli.arguments import make_parser
from ccmux.model.session import State
from ccmux.text import clean

_LABELS = "ccmux completion bash --names 2>/dev/null"


def run(arguments: Namespace) -> None:
    if arguments.names:
        _print_names(arguments)
        return
    parser = make_parser()
    [group] = [action for action in parser._actions if isinstance(action, _SubParsersAction)]
    commands: dict[str, ArgumentParser] = group.choices
    print({"bash": _bash, "zsh": _zsh, "fish": _fish}[arguments.shell](parser, commands))


def _print_names(arguments: Namespace) -> None:
    from ccmux.cli.context import open_live

    sessions = open_live(arguments, quiet=True).look(quick=True)
    names = (clean(name) for one in sessions for name in (one.label, one.given_name) if name)
    print("\n".join(dict.fromkeys(names)))


def _words(parser: ArgumentParser) -> str:
    shown = [action for action in parser._actions if action.help != "==SUPPRESS=="]
    flags = [flag for action in shown for flag in action.option_strings]
    return " ".join([*flags, *(choice for action in shown for choice in action.choices or ())])


def _takes(parser: ArgumentParser, metavar: str) -> bool:
    def is_operand(action: Action) -> bool:
        return not action.option_strings and metavar in str(action.metavar)

    return any(map(is_operand, parser._actions))


def _bash(parser: ArgumentParser, commands: dict[str, ArgumentParser]) -> str:
    cases = "\n".join(
        f'    {name}) words="{_words(command)}"{" labels=$(_ccmux_labels)" * _takes(command, "SESSION")} ;;'
        for name, command in commands.items()
    )
    return f"""\
_ccmux_labels() {{ {_LABELS}; }}
_ccmux() {{
  local word command= words labels= current=${{COMP_WORDS[COMP_CWORD]}} index
  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${{COMP_WORDS[index]}}
    case $word in -S|-L) index=$((index + 1)) ;; -*) ;; *) command=$word; break ;; esac
  done
  case $command in
{cases}
    *) words="{_words(parser)}" ;;
  esac
  case ${{COMP_WORDS[COMP_CWORD-1]}} in
    --until) words="{" ".join(State)}" labels= ;;
    -S|-L|--trace|--timeout|--client) words= labels= ;;
  esac
  COMPREPLY=()
  # Not `compgen -W`, which would expand a label such as $(date).
  while IFS= read -r word; do
    [[ -n $word ]] && word=$(printf %q "$word") && [[ $word == "$current"* ]] && COMPREPLY+=("$word")
  done <<< "$(printf '%s\\n' "$words" | tr ' ' '\\n'; printf %s "$labels")"
  return 0
}}
complete -o default -F _ccmux ccmux"""


def _zsh(parser: ArgumentParser, commands: dict[str, ArgumentParser]) -> str:
    return "autoload -Uz +X bashcompinit && bashcompinit\n" + _bash(parser, commands)


def _fish(parser: ArgumentParser, commands: dict[str, ArgumentParser]) -> str:
    lines = [
        f"function __ccmux_labels; {_LABELS}; end",
        f"complete -c ccmux -f -n __fish_use_subcommand -a '{_words(parser)}'",
        f"complete -c ccmux -n '__fish_seen_subcommand_from wait' -l until -x -a '{' '.join(State)}'",
    ]
    for name, command in commands.items():
        words = _words(command) + " (__ccmux_labels)" * _takes(command, "SESSION")
        files = "" if _takes(command, "FILE") else "-f "
        lines.append(f"complete -c ccmux {files}-n '__fish_seen_subcommand_from {name}' -a '{words}'")
    return "\n".join(lines)
