from labcade import Game, Sprite

CELL = 32
PERIOD = 10  # The snakes move once in this many ticks.
MAP = ["#" * 21] + ["#" + "." * 19 + "#"] * 13 + ["#" * 21]
WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
COLOURS = ["#92ccff", "#f58a24", "#2bb5ad", "#ffa8c8"]


class Snake(Game):
    help = "Eat to grow. Keep off the walls and the snakes. The last one alive wins."
    keys = list(WAYS)
    max_seats = 4

    def start(self) -> None:
        self.set_tiles(MAP, CELL, {"#": "demolition/wall"})
        self.food = self.add_circle("red", 8 * CELL, 3 * CELL, CELL, kind="food")
        self.heads = {}
        for seat in range(self.seats):
            x, y = 3 * CELL, (3 + 3 * seat) * CELL
            self.heads[seat] = self.add_box(COLOURS[seat], x, y, CELL, CELL, kind="head")
            self.heads[seat].seat = seat
        self.going = ["right"] * self.seats
        self.turning = ["right"] * self.seats

    def on_key(self, key: str, seat: int) -> None:
        if key != OPPOSITE[self.going[seat]]:
            self.turning[seat] = key

    def update(self) -> None:
        if self.tick % PERIOD != 0:
            return
        for seat, head in self.heads.items():
            self.move(seat, head)
        parts = self.find_all("head") + self.find_all("body")
        for seat, head in list(self.heads.items()):
            if head.touches_tile("#") or any(head.touches(part) for part in parts):
                self.after(1, self.heads.pop(seat).remove)
        if self.seats == 1 and not self.heads:
            self.lose("You crashed")
        elif self.seats > 1 and len(self.heads) <= 1:
            self.end(winner=min(self.heads, default=None))

    def move(self, seat: int, head: Sprite) -> None:
        # The head leaves a trail, which lasts longer the more it has eaten.
        body = self.add_circle(COLOURS[seat], head.x, head.y, CELL, kind="body")
        self.after((2 + self.scores[seat] // 10) * PERIOD, body.remove)
        self.going[seat] = self.turning[seat]
        dx, dy = WAYS[self.going[seat]]
        head.x, head.y = head.x + dx * CELL, head.y + dy * CELL
        if head.touches(self.food):
            self.scores[seat] += 10
            self.play_sound("runner/coin")
            self.food.x, self.food.y = self.random_choice(self.find_tiles("."))


Snake.run()
