"""Which model is live. The choice is stored, so that all servers follow it and restarts keep it."""

from pathlib import Path

from comity.models.folder import BUNDLED, CONFIG
from comity.settings import data_folder, text_setting
from comity.store.database import Database, get_setting, put_setting

BUNDLED_CHOICE = "(bundled)"
STARTED_CHOICE = "(--model)"


class ModelChoices:
    """The bundled model, the one given at start, and the folders in COMITY_MODELS_DIR."""

    def __init__(self, started_with: Path | None = None) -> None:
        given = started_with or text_setting("MODEL")
        self._started_with = Path(given).expanduser().resolve() if given else None
        self.folder = Path(text_setting("MODELS_DIR") or data_folder() / "models").expanduser()
        # Starting with another --model overrides a choice made under the old one.
        self._setting = f"model:{self._started_with or ''}"

    def available(self) -> dict[str, Path]:
        found = {
            path.parent.name: path.parent for path in sorted(self.folder.glob(f"[!.]*/{CONFIG}"))
        }
        return (
            {BUNDLED_CHOICE: BUNDLED}
            | ({STARTED_CHOICE: self._started_with} if self._started_with else {})
            | found
        )

    def chosen(self, database: Database) -> tuple[str, str | None]:
        """The choice, and the model's full name when it was made."""
        with database.read() as connection:
            stored = get_setting(connection, self._setting)
        return (
            (stored[0], stored[1])
            if stored
            else (STARTED_CHOICE if self._started_with else BUNDLED_CHOICE, None)
        )

    def choose(self, database: Database, choice: str, model_name: str) -> None:
        with database.write() as connection:
            put_setting(connection, self._setting, [choice, model_name])

    def path(self, choice: str) -> Path:
        return self.available().get(choice, self.folder / choice)


def chosen_model(database: Database) -> Path:
    choices = ModelChoices()
    return choices.path(choices.chosen(database)[0])
