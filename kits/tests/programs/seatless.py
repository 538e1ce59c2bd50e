from labcade import Game


class Seatless(Game):
    def on_key(self, key):
        pass


Seatless.run()
