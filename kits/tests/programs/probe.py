"""A bot for all five games, as Probe.java is. It shows in its notes what it sees."""

from labcade import Bot


class Probe(Bot):
    pace = 2

    def choose(self, scene):
        print("thinking")
        kinds = {entity.kind for entity in scene.entities}
        self.note(f"{scene.me.x if scene.me else 'nowhere'} among {len(kinds)} kinds")
        self.mark(1.25, 2, 3, 4)
        if "page" in scene.hud:
            self.command("look")
            self.click(5, 6)
        elif "scroll" in scene.hud:
            (self.hold if scene.tick < 4 else self.release)("jump")
            self.press("fast")
        elif "typo" in scene.hud:
            return "rihgt"
        else:
            self.note(scene.number("health" if "seats" in scene.hud else "lives"))
            return "right"
        return None


Probe.run()
