from labcade import Bot, Scene


class MyBot(Bot):
    game = "demolition"
    pace = 10

    def choose(self, scene: Scene) -> str:
        me = scene.me
        if me and scene.tile_at(me.x + scene.cell, me.y) == " ":
            return "right"
        return "down"


MyBot.run()
