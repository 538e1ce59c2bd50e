"""A game that makes every call, as Tour.java does. The option `mistake` makes it go wrong."""

import os

from labcade import Game

print("printed before the game began")


class Tour(Game):
    title = 'A "tour" \u2603'
    help = "Every call.\nOnce."
    keys = ["left", "fire"]
    max_seats = 2

    def start(self):
        self.set_tiles(
            self.read_file(self.options.get("map", "map.txt")), 16, {"#": "dot", ".": "Navy"}
        )
        home = self.find_tiles("P")[0]
        self.set_tile(home.x, home.y, ".")
        self.hero = self.add_sprite("runner/player", home.x, home.y, 16, 16)
        self.hero.seat, self.hero.flip, self.hero.frame, self.hero.colour = 0, True, 0, "#f008"
        self.add_sprite("poster", 0, 0).visible = False
        self.add_sprite("poster.png", 0.5, -1)
        self.add_sprite(self.options.get("picture", "dot"), 0, 0)
        self.add_circle("red", 0, 16, 8, kind="ball").vx = 0.25
        self.label = self.add_text(7, 4, 4)
        self.label.align = "centre"
        self.label.facing, self.label.state, self.label.frame = "up", "lit", 2
        self.timer = self.every(2, self.roll)
        self.after(7, self.timer.cancel)

    def roll(self):
        self.label.text = f"{self.random_int(-1000, 1000)} {self.random_choice(['a', 'b', 'c'])}"

    def on_key(self, key, seat):
        self.say(f"{key} by {seat}\n\u00e9")

    def on_click(self, x, y, seat):
        self.add_box("lime", x, y, 4, 4)
        self.play_sound("runner/coin")

    def on_command(self, text, seat):
        if text == "fault":
            self.hero.seat, self.hero.vx = 8, 1
            return
        {"win": lambda: self.win("Well done"), "lose": self.lose}.get(text, lambda: self.end(1))()

    def update(self):
        print("tick", self.tick)
        os.write(1, b"written to the descriptor\n")
        self.hero.x -= 4 * self.is_down("left")
        self.scores[self.seats - 1] += 10 * self.was_pressed("fire", self.seats - 1)
        self.show("wall", self.hero.touches_tile("#"))
        self.show("under", self.tile_at(self.hero.x, self.hero.y), 0)
        self.show("half", self.tick / 2)
        for ball in self.find_all("ball"):
            if ball.touches(self.hero):
                ball.remove()
        self.go_wrong(self.options.get("mistake"))

    def go_wrong(self, mistake):
        if mistake == "exception":
            self.scores[0] = 1 // (self.tick - self.tick)
        elif mistake == "key":
            self.is_down("lfet")
        elif mistake == "colour":
            self.add_box("gren", 0, 0, 1, 1)
        elif mistake == "file":
            self.read_file("mpa.txt")
        elif mistake == "seat":
            self.is_down("left", 5)
        elif mistake == "number":
            self.add_box("red", float("nan"), 0, 1, 1)
        elif mistake == "unlisted":
            self.is_down("up")
        elif mistake == "crowd":
            for _ in range(1000):
                self.add_box("blue", 0, 0, 1, 1)
        elif mistake == "heavy":
            for _ in range(990):
                self.add_sprite("runner/gem", -1 / 3, -1 / 3, 1 / 3, 1 / 3)
        elif mistake == "runaway":
            self.add_circle("red", 0, 0, 1).vx = 3e9
        elif mistake == "text":
            self.add_text("t" * 1001, 0, 0)
        elif mistake == "line":
            self.say("s" * 1001)
        elif mistake == "value":
            self.show("v", "v" * 257)
        elif mistake == "values":
            for number in range(31):
                self.show(f"score {number}", 1)
        elif mistake == "align":
            self.add_text("?", 0, 0).align = "middle"
        elif mistake == "noise":
            for _ in range(300):
                self.play_sound("runner/jump")
        elif mistake == "kinds":
            for kind in "runner/player frogger/player POSTER.png dot.sprite balls wall".split():
                self.say(len(self.find_all(kind)))
        elif mistake == "art":
            self.add_sprite("runner/con", 0, 0)
            self.add_sprite("postre", 0, 0)
            self.play_sound("crumble")


Tour.run()
