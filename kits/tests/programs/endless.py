import time

from labcade import Game


class Endless(Game):
    def start(self):
        while True:
            time.sleep(1)


Endless.run()
