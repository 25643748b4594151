"""The one exception that is meant for a person to read."""


class Refusal(Exception):
    """Bad input or a request that cannot be met. Pages, the API and commands show its text and nothing else."""


class Question(Refusal):
    """The input is ambiguous. `option` names the setting that settles it, as its command-line flag is spelt."""

    def __init__(self, text: str, option: str, choices: tuple[str, ...] = ()) -> None:
        super().__init__(text, option, choices)
        self.text, self.option, self.choices = text, option, choices

    def __str__(self) -> str:
        return f"{self.text} Give --{self.option}{' ' + '|'.join(self.choices) if self.choices else ''}."
