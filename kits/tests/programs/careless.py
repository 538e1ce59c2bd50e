"""A bot that stands still, and forgets that its player can die, as Careless.java does."""

from labcade import Bot


class Careless(Bot):
    pace = 30

    def choose(self, scene):
        print(len(scene.find_all("runner/coin")), "coins")
        print(scene.me.x)


Careless.run()
