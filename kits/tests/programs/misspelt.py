from labcade import Game


class Misspelt(Game):
    max_players = 2

    def start(self):
        self.keys = ["a"]
        self.updates()

    def updat(self):
        pass

    def Misspelt(self):
        pass

    def on_click(self, x, y, seat):
        """This is right, though it is near "on_tick", which would mean "update"."""

    def key_pressed(self, key, seat):
        pass

    def updates(self):
        """This is near a hook's name too, but the game uses it."""


Misspelt.run()
