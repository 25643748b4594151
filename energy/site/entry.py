"""The `wattward` command."""

import gc
import os
import signal
import sys

from energy.site.folders import data_dir, share_use
from energy.site.logs import without_secrets
from energy.site.memory import reuse_freed
from households.refusal import Refusal, is_out_of_room

# These either never touch the database, or must see it as it is.
_UNMIGRATED = {"help", "--help", "-h", "version", "--version", "test", "evaluate", "check", "backup", "restore"}
_UNMIGRATED |= {"makemigrations", "migrate", "showmigrations", "spectacular"}
_UNMIGRATED |= {"work"}  # its worker has seen to that


def main() -> None:
    os.umask(0o077)
    gc.set_threshold(50_000)  # by default, a quarter of the start-up goes on collecting nothing
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "energy.site.settings")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    try:
        if command == "demo":
            _isolate_demo()
        if command == "import" or sys.argv[1:] == ["work", "imports"]:
            reuse_freed()
        if command == "import":  # OpenBLAS's idle threads would spin on the second core
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if command in ("backup", "restore"):  # which then remove their drafts
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is signal.SIG_DFL:
                    signal.signal(number, lambda number, _: sys.exit(128 + number))
        _run(command)
    except Refusal as refusal:
        sys.exit(f"wattward: {refusal}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except Exception as error:
        if not is_out_of_room(error):
            raise
        sys.exit("wattward: The disk is full. Free some room and try again; nothing that was stored before is lost.")


def _isolate_demo() -> None:
    """The demo has its own folder, and sees no database, queue, broker or mail server of the real site."""
    folder = data_dir() / "demo"
    for name in [name for name in os.environ if name.startswith("WATTWARD_") or name in ("DATABASE_URL", "REDIS_URL")]:
        del os.environ[name]
    os.environ["WATTWARD_DATA_DIR"] = str(folder)


def _run(command: str) -> None:
    gc.disable()
    import django
    from django.db import DatabaseError, OperationalError, connections

    from energy.site.usage import Commands

    django.setup()
    gc.freeze()  # what is loaded by now stays, so no collection need search it
    gc.enable()
    try:
        if command not in ("restore", "test"):
            share_use(data_dir())
        if command not in _UNMIGRATED:
            from energy.site.database import migrate, run_startup_work

            migrate()
            run_startup_work()
        Commands(["wattward", *sys.argv[1:]]).execute()
    except DatabaseError as error:
        # The plain one is a damaged SQLite file.
        if type(error) not in (OperationalError, DatabaseError) or is_out_of_room(error):
            raise
        raise Refusal(f"The database cannot be used: {without_secrets(str(error))}") from error
    finally:
        connections.close_all()
        gc.freeze()  # or the interpreter would search all of Django and pandas for garbage as it exits
