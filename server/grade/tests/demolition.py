"""Demolition Man as a game program that uses no kit, for testing the checklist `demolition`."""

import json
import random
import sys

WAYS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
CLOCKWISE = list(WAYS)
KINDS = {"P": "player", "R": "red", "Y": "yellow"}
CELL = 32
SECOND = 60
PERIOD = 60
FUSE = 120
BURN = 30
REACH = 2


def beside(cell, way, distance=1):
    return (cell[0] + WAYS[way][0] * distance, cell[1] + WAYS[way][1] * distance)


def entity(kind, cell, **more):
    return {"kind": kind, "x": cell[0] * CELL, "y": cell[1] * CELL, **more}


class Walker:
    def __init__(self, kind, cell):
        self.kind, self.cell, self.facing = kind, cell, "down"


class Game:
    def __init__(self, start):
        self.files = start["files"]
        self.config = json.loads(self.files["config.json"])
        self.random = random.Random(start["seed"])
        self.lives = self.config["lives"]
        self.index = 0
        self.phase = "playing"
        self.load()

    def load(self):
        level = self.config["levels"][self.index]
        self.tiles = [list(row) for row in self.files[level["path"]].splitlines()]
        self.age, self.time_left = 0, level["time"] * SECOND
        self.enemies, self.bombs, self.flames = [], [], []
        for row, tiles in enumerate(self.tiles):
            for col, tile in enumerate(tiles):
                if tile == "P":
                    self.player = Walker("player", (col, row))
                elif tile in "RY":
                    self.enemies.append(Walker(KINDS[tile], (col, row)))
                tiles[col] = " " if tile in KINDS else tile

    def tile(self, cell):
        return self.tiles[cell[1]][cell[0]]

    def is_free(self, walker, way):
        return self.tile(beside(walker.cell, way)) not in "WB"

    def is_burning(self, cell):
        return any(flame[0] == cell for flame in self.flames)

    def tick(self, inputs):
        self.flames = [flame for flame in self.flames if self.age + 1 < flame[2] + BURN]
        for key in [each["key"] for each in inputs if each["down"]]:
            if self.press(key):
                return
        self.age += 1
        self.time_left -= 1
        if self.age % PERIOD == 0:
            for enemy in self.enemies:
                self.move(enemy)
        for cell, lit in list(self.bombs):
            if self.age == lit + FUSE:
                self.bombs.remove((cell, lit))
                self.burst(cell)
        self.enemies = [enemy for enemy in self.enemies if not self.is_burning(enemy.cell)]
        if not self.dies() and self.time_left == 0:
            self.phase = "lost"

    def press(self, key):
        """Returns true if the press has ended the tick."""
        if key == "bomb":
            self.bombs.append((self.player.cell, self.age + 1))
        elif self.is_free(self.player, key):
            self.player.cell, self.player.facing = beside(self.player.cell, key), key
            return self.dies() or self.finishes()
        return False

    def move(self, enemy):
        first = CLOCKWISE.index(enemy.facing)
        ways = [CLOCKWISE[(first + turns) % 4] for turns in range(4)]
        free = [way for way in ways if self.is_free(enemy, way)]
        if free:
            picks = enemy.kind == "red" and free[0] != enemy.facing
            enemy.facing = self.random.choice(free) if picks else free[0]
            enemy.cell = beside(enemy.cell, enemy.facing)

    def burst(self, centre):
        self.flames.append((centre, "centre", self.age))
        for way in WAYS:
            for distance in range(1, REACH + 1):
                cell = beside(centre, way, distance)
                if self.tile(cell) == "W":
                    break
                self.flames.append((cell, "vertical" if WAYS[way][1] else "horizontal", self.age))
                if self.tile(cell) == "B":
                    self.tiles[cell[1]][cell[0]] = " "
                    break

    def dies(self):
        is_caught = any(enemy.cell == self.player.cell for enemy in self.enemies)
        if not (is_caught or self.is_burning(self.player.cell)):
            return False
        self.lives -= 1
        if self.lives == 0:
            self.phase = "lost"
        else:
            self.load()
        return True

    def finishes(self):
        if self.tile(self.player.cell) != "G":
            return False
        if self.index + 1 == len(self.config["levels"]):
            self.phase = "won"
        else:
            self.index += 1
            self.load()
        return True

    def frame(self):
        entities = [
            entity(walker.kind, walker.cell, facing=walker.facing, frame=self.age // 12 % 4)
            for walker in [self.player, *self.enemies]
        ]
        for cell, lit in self.bombs:
            entities.append(entity("bomb", cell, frame=(self.age - lit) // 15))
        entities += [entity("fire", cell, state=state) for cell, state, _ in self.flames]
        return {
            "cell": CELL,
            "grid": ["".join(row) for row in self.tiles],
            "entities": entities,
            "hud": {"lives": self.lives, "time": -(-self.time_left // SECOND)},
            "phase": self.phase,
        }


def main():
    print(json.dumps({"type": "game", "title": "Bombs", "keys": [*WAYS, "bomb"]}), flush=True)
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            game, sent = Game(message), {}
        else:
            game.tick(message["inputs"])
        frame = game.frame()
        changes = {name: value for name, value in frame.items() if sent.get(name) != value}
        print(json.dumps({"type": "frame", **changes}), flush=True)
        sent = frame


main()
