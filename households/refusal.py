"""The one exception that is meant for a person to read."""

import errno
import shlex
import sqlite3


class Refusal(Exception):
    """Bad input or a request that cannot be met. Pages, the API and commands show its text and nothing else."""


class Question(Refusal):
    """The input is ambiguous. `option` names the setting that settles it, as its command-line flag is spelt.

    `column` is the title of a file's column, where the question is about one.
    """

    def __init__(self, text: str, option: str, choices: tuple[str, ...] = (), column: str = "") -> None:
        super().__init__(text, option, choices, column)
        self.text, self.option, self.choices, self.column = text, option, choices, column

    def as_dict(self) -> dict[str, object]:
        return {"text": self.text, "option": self.option, "choices": list(self.choices), "column": self.column}

    def __str__(self) -> str:
        if self.option == "column":
            first, *others = self.choices
            flag = shlex.quote(f"{self.column}={first}")
            return f"{self.text} Give --column {flag} (or in place of {first}: {', '.join(others)})."
        return f"{self.text} Give --{self.option}{' ' + '|'.join(self.choices) if self.choices else ''}."


def is_out_of_room(error: BaseException | None) -> bool:
    """Whether a full disk or a quota is behind an error, from a file or from either database."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
        or getattr(error, "sqlstate", None) == "53100"
        or is_out_of_room(error.__cause__ or error.__context__)
    )
