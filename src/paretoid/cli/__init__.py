"""The command line. Commands import what they need when they run, so that help is instant."""

import gc
import shlex
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paretoid import __version__
from paretoid.cli.cluster import cluster
from paretoid.cli.compare import compare
from paretoid.cli.options import with_groups
from paretoid.cli.predict import predict
from paretoid.cli.score import score
from paretoid.cli.screen import say
from paretoid.cli.select import select

if TYPE_CHECKING:
    from paretoid.tables.errors import Option

app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
for command in select, score, cluster, predict, compare:
    app.command(context_settings={"allow_extra_args": True})(with_groups(command))


@app.callback(invoke_without_command=True)
def paretoid(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Select representatives from Pareto archives, and cluster data of any shape."""
    if context.invoked_subcommand is None:
        print(f"paretoid {__version__}" if version else context.get_help())


def main() -> int:
    """Run the program."""
    # The libraries' imports leave many objects and little garbage. Searching them for it, then
    # and again on exit, would be a quarter of a short run.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    status = run(sys.argv[1:])
    gc.freeze()
    return status


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status. A user's mistake is one line and status 2."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            command = typer.main.get_command(app)
            _refuse_repeats(command, arguments)
            return command.main(arguments, "paretoid", standalone_mode=False) or 0
    except typer.TyperException as error:
        cause = error.format_message()
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ValueError as error:
        from paretoid.tables.errors import ReadError

        message = error.spelt(_as_flag) if isinstance(error, ReadError) else str(error)
        cause = "; ".join([message, *getattr(error, "__notes__", [])])
    except ModuleNotFoundError as error:
        cause = str(error)
    except MemoryError:
        cause = "there is not enough memory for this input"
    say(f"error: {' '.join(cause.split())}")
    return 2


def _as_flag(option: "Option") -> str:
    """Spell an option of the reader as it is typed in a shell."""
    value = "none" if option == ("header", 0) else option.value
    return f"--{option.name}" + ("" if value is None else f" {shlex.quote(str(value))}")


def _refuse_repeats(group: Any, arguments: Sequence[str]) -> None:
    """The parser would keep the last value of a repeated option, and so drop a constraint."""
    command = group.commands.get(arguments[0]) if arguments else None
    words = [argument.partition("=")[0] for argument in arguments if argument.startswith("-")]
    for option in command.params if command else ():
        if not option.multiple and sum(word in option.opts for word in words) > 1:
            raise ValueError(f"{option.opts[0]} is given twice; a list takes commas, as in a,b")
