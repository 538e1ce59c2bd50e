"""Write a game or a bot for Labcade. Start with `Game` or `Bot`."""

from ._stdio import claim_streams
from ._tiles import Tile
from .bot import Bot
from .game import Game
from .mistakes import Mistake
from .scene import Entity, Scene
from .simulation import Simulation
from .sprite import Sprite
from .timer import Timer

__all__ = ["Bot", "Entity", "Game", "Mistake", "Scene", "Simulation", "Sprite", "Tile", "Timer"]

# This happens on import, so that even a `print` at the top of a program is safe.
claim_streams()
