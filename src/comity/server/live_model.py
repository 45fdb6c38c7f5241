"""The model that answers requests. A switch loads the next one beside it, then swaps."""

import logging
import threading

from comity.errors import ModelError, NotFoundError
from comity.models.folder import ModelFolder
from comity.scoring.moderator import Moderator, load
from comity.store.database import Database
from comity.store.models import ModelChoices

logger = logging.getLogger("comity")


class LiveModel:
    def __init__(self, database: Database, choices: ModelChoices) -> None:
        self._database, self.choices = database, choices
        self._switching = threading.Lock()
        self._followed = choices.chosen(database)
        self.choice = self._followed[0]
        self.moderator = self._warm(self.choice)

    def open(self, choice: str) -> Moderator:
        if choice not in self.choices.available():
            raise NotFoundError("There is no such model in the models folder.")
        return self._warm(choice)

    def is_outdated(self) -> bool:
        """Whether the live model's folder holds another model by now."""
        try:
            return ModelFolder.open(self.choices.path(self.choice)).name not in self.moderator.name
        except ModelError:
            return False

    def switch(self, choice: str) -> None:
        with self._switching:
            moderator = self.open(choice)
            self.choices.choose(self._database, choice, moderator.name)
            self._followed = (choice, moderator.name)
            self.choice, self.moderator = choice, moderator

    def follow(self) -> None:
        """Take over a switch that was made on another server."""
        with self._switching:
            chosen = self.choices.chosen(self._database)
            if chosen != self._followed:
                try:
                    self.choice, self.moderator = chosen[0], self._warm(chosen[0])
                except ModelError as error:
                    logger.error("Keeping the model %s. %s", self.moderator.name, error)
                self._followed = chosen

    def _warm(self, choice: str) -> Moderator:
        moderator = load(self.choices.path(choice))
        moderator.score("Ein erster Kommentar wärmt das Modell auf.", title="Start")
        return moderator
