"""A bot for Snake. Run snake.py, and give this the link that it prints."""

from __future__ import annotations

from labcade import Bot, Scene

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Seeker(Bot):
    def choose(self, scene: Scene) -> str | None:
        head, food, cell = scene.me, scene.find("food"), scene.cell
        if not head or not food:
            return None
        snakes = scene.find_all("head") + scene.find_all("body")
        taken = [(part.x, part.y) for part in snakes]
        distances = {}
        for key, (dx, dy) in WAYS.items():
            x, y = head.x + dx * cell, head.y + dy * cell
            if scene.tile_at(x, y) == "#" or (x, y) in taken:
                self.mark(x, y, cell, cell, "red")
            else:
                distances[key] = abs(food.x - x) + abs(food.y - y)
        if not distances:
            self.note("trapped")
            return None
        best = min(distances, key=lambda key: distances[key])
        self.note(f"{best} is {distances[best] // cell} steps from the food")
        return best


Seeker.run()
