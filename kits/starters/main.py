from labcade import Game


class MyGame(Game):
    def start(self) -> None:
        self.hero = self.add_sprite("runner/player", 300, 400)

    def update(self) -> None:
        if self.is_down("left"):
            self.hero.x -= 4
        if self.is_down("right"):
            self.hero.x += 4


MyGame.run()
