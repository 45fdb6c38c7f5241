"""Messages and progress on standard error, which leaves standard output to results."""

import regex
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_CONTROL = regex.compile(r"[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Cs}]")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """`text` with the characters that could steer a terminal replaced, one for one."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", " \n"))


def say(message: str) -> None:
    console.print(printable(message))


def progress_bar() -> Progress:
    """A bar that shows on a terminal and stays out of logs."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
