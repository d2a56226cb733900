"""Draws the pictures in docs/images from the screens of `ccmux demo`: `make screenshots`."""

from html import escape
from itertools import groupby
from pathlib import Path

from ccmux.text import cells
from tests.support.terminal import Terminal
from tests.support.world import CCMUX, World, until

CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 17, 10
DARK, LIGHT = ("#d8dee9", "#1b1e24"), ("#24292f", "#ffffff")
PALETTE = {"black": "#000000", "red": "#e5534b", "green": "#3fa34d", "brown": "#c69026", "blue": "#539bf5"}
PALETTE |= {"magenta": "#b083f0", "cyan": "#39c5cf", "white": "#d0d0d0", "brightblack": "#6e7681"}


def _colours(character, theme):
    def resolve(name, default):
        return (
            default
            if name == "default"
            else PALETTE.get(name.replace("bright", "", name != "brightblack"), f"#{name}")
        )

    pair = resolve(character.fg, theme[0]), resolve(character.bg, theme[1])
    return (*(pair[::-1] if character.reverse else pair), character.bold)


def _words(row, columns):
    """The columns of each. Some viewers place only a text's first character."""
    runs = groupby(columns, lambda x: bool(row[x].data.strip() and cells(row[x].data)))
    return [list(run) for is_drawn, run in runs if is_drawn]


def svg(terminal, theme=DARK):
    lines, screen = terminal.lines, terminal.screen
    grounds, texts = [], []
    for y in range(len(lines)):
        row = screen.buffer[y]
        for (ink, ground, bold), run in groupby(
            range(screen.columns), lambda x, row=row: _colours(row[x], theme)
        ):
            columns = list(run)
            if ground != theme[1]:
                place = f'x="{columns[0] * CELL_WIDTH:.1f}" y="{y * CELL_HEIGHT}"'
                size = f'width="{len(columns) * CELL_WIDTH + 0.4:.1f}" height="{CELL_HEIGHT}"'
                grounds.append(f'<rect {place} {size} fill="{ground}"/>')
            # Every character is placed by itself, so that no font can shift the columns.
            for drawn in _words(row, columns):
                places = " ".join(f"{x * CELL_WIDTH:.1f}" for x in drawn)
                style = f'fill="{ink}"' + ' font-weight="bold"' * bold
                content = escape("".join(row[x].data[0] for x in drawn))
                texts.append(f'<text x="{places}" y="{y * CELL_HEIGHT + 13}" {style}>{content}</text>')
    width, height = round(screen.columns * CELL_WIDTH) + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN
    font = 'font-family="\'DejaVu Sans Mono\', Menlo, Consolas, monospace" font-size="14"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" viewBox="0 0 {width} {height}">',
            f'<rect width="{width}" height="{height}" rx="6" fill="{theme[1]}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})" {font}>',
            *grounds,
            *texts,
            "</g></svg>\n",
        ]
    )


def demo(world, size):
    """The demo, once it shows a session in each state."""
    terminal = Terminal(world, CCMUX, "demo", size=size, env={"TMPDIR": str(world.root)})
    terminal.shows("permission", "✓1", "🤖3")
    return terminal


def main():
    images = Path(__file__).with_name("images")
    images.mkdir(exist_ok=True)
    with World() as world:
        terminal = demo(world, (150, 26))
        (images / "demo.svg").write_text(svg(terminal), encoding="utf-8")
    with World() as world:
        terminal = demo(world, (160, 24))
        terminal.press("a")
        terminal.shows("Find callers", "migration: request", "1 Yes", "+3 −2")
        (images / "top.svg").write_text(svg(terminal), encoding="utf-8")
        [transcript] = world.root.glob("ccmux-demo-*/.claude/projects/*webapp/*.jsonl")
        until(
            lambda: terminal.text and transcript.read_text(),
            lambda text: "The tests pass" in text,
            patience=40,
        )
        chart = Terminal(world, CCMUX, "timeline", str(transcript), size=(100, 31))
        chart.wait()
        (images / "timeline.svg").write_text(svg(chart), encoding="utf-8")


if __name__ == "__main__":
    main()
