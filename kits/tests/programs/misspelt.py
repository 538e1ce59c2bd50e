from labcade import Game


class Misspelt(Game):
    max_players = 2

    def start(self):
        self.keys = ["a"]
        self.updates()

    def updat(self):
        pass

    def key_pressed(self, key, seat):
        pass

    def updates(self):
        """This is near a hook's name too, but the game uses it."""


Misspelt.run()
